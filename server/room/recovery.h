/// Brings worlds back from a store, and gives a registry its first ones.
#ifndef SERVER_ROOM_RECOVERY_H
#define SERVER_ROOM_RECOVERY_H

#include "room/registry.h"

/// sim_recover, with its warnings in the log under the world's name.
bool recover_history(struct sim *recovered, const char *name, const history *stored,
                     uint32_t threads, failure *why);

/// Reads a world and recovers it. A failure names the world, and is FAILURE_NOT_FOUND only if the
/// store has nothing of it.
bool room_def_load(room_def *loaded, store *source, const char *name, uint32_t threads,
                   failure *why);

/// Starts serving every world of the store, and `first` as "default" unless the store has that. It
/// takes `first` over, also if it fails. If that is paused, so are the store's worlds. One that
/// cannot be loaded is set aside, and it fails if that leaves none to serve.
bool registry_start(struct registry *worlds, room_def first, failure *why);

#endif
