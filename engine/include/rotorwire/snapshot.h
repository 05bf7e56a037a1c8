/// Going back: a copy of all that a world holds, in memory.
#ifndef ROTORWIRE_SNAPSHOT_H
#define ROTORWIRE_SNAPSHOT_H

#include "rotorwire/world.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rw_snapshot rw_snapshot;

/// It shares the world's shapes, so it must be restored or freed before the world is destroyed.
rw_snapshot *rw_world_take_snapshot(rw_world *world);

/// Makes the world what it was, bit for bit, and frees the snapshot.
void rw_world_restore_snapshot(rw_world *world, rw_snapshot *snapshot);

void rw_world_free_snapshot(rw_world *world, rw_snapshot *snapshot);

#ifdef __cplusplus
}
#endif

#endif
