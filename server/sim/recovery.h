/// Makes a world again from what a store has of it.
#ifndef SERVER_SIM_RECOVERY_H
#define SERVER_SIM_RECOVERY_H

#include "room/state.h"
#include "store/store.h"

/// Gives what sim_load does: the world at its last record, with no client in it. It fails
/// only if the checkpoint cannot be loaded. A record that does not play as it did is logged.
bool sim_recover(struct sim *recovered, const char *name, const history *whole, uint32_t threads,
                 failure *why);

typedef struct room_def {
    struct sim sim;
    uint64_t last_entry;
} room_def;

/// Reads a world and recovers it. A failure names the world, and is FAILURE_NOT_FOUND only if the
/// store has nothing of it.
bool room_def_load(room_def *loaded, store *source, const char *name, uint32_t threads,
                   failure *why);

#endif
