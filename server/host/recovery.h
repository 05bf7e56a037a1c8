/// Makes a world again from what a store has of it.
#ifndef SERVER_HOST_RECOVERY_H
#define SERVER_HOST_RECOVERY_H

#include "host/stage.h"
#include "store/store.h"

/// Gives what production_load does: the world at its last record, with no guest in it. It fails
/// only if the checkpoint cannot be loaded. A record that does not play as it did is logged.
bool production_recover(production *recovered, const char *name, const history *whole,
                        uint32_t threads, failure *why);

typedef struct stored_world {
    production show;
    uint64_t last_entry;
} stored_world;

/// Reads a world and recovers it. A failure names the world, and is FAILURE_NOT_FOUND only if the
/// store has nothing of it.
bool stored_world_load(stored_world *loaded, store *source, const char *name, uint32_t threads,
                       failure *why);

#endif
