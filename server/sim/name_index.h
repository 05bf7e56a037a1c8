/// Finds bodies, or joints, by name. It is built when first asked, and costs nothing until then.
#ifndef SERVER_SIM_NAME_INDEX_H
#define SERVER_SIM_NAME_INDEX_H

#include <rotorwire/rotorwire.h>

#include "base/failure.h"
#include "base/map.h"
#include "base/memory.h"

/// All zeros is one that is not built.
typedef struct name_index {
    bool of_joints;
    map by_name;        ///< of lists of the ids that have had the name at some time
    arena memory;       ///< of those
    uint32_t adds_left; ///< until it is dropped with all that is out of date; 0 if it is not built
} name_index;

/// Must be called whenever one gets a name. Takes NULL for no name.
void name_index_add(name_index *names, const char *name, uint32_t id);

/// Fails unless exactly one has the name.
bool name_index_find(name_index *names, const rw_world *physics, const char *name, uint32_t *id,
                     failure *why);

void name_index_free(name_index *names);

#endif
