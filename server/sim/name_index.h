/// Finds bodies by name. It is built when first asked, and costs nothing until then.
#ifndef SERVER_SIM_NAME_INDEX_H
#define SERVER_SIM_NAME_INDEX_H

#include <rotorwire/rotorwire.h>

#include "base/failure.h"

typedef struct roster_entry roster_entry;

/// A hash table of who had which name at some time. All zeros is one that is not built.
typedef struct roster {
    uint32_t *buckets;
    roster_entry *entries; ///< from 1, so that 0 can end a chain
    uint32_t count, capacity;
} roster;

/// Must be told whenever a body gets a name.
void roster_note(roster *names, const char *name, uint32_t id);

/// Fails unless exactly one body has the name.
bool roster_find(roster *names, const rw_world *bodies, const char *name, uint32_t *id,
                 failure *why);

void roster_free(roster *names);

#endif
