/// Makes a room follow a world that another node owns. The engine is deterministic, so the feed
/// needs only a checkpoint, the records and the ticks. Its hashes prove the result.
#ifndef SERVER_ROOM_REPLICA_H
#define SERVER_ROOM_REPLICA_H

#include "room/room.h"

/// For a room that has no clients yet.
void replica_init(struct room *room);

/// Takes NULL too.
void replica_free(struct replica *self);

typedef enum replica_step {
    REPLICA_IDLE,
    REPLICA_WORKED,
    REPLICA_BEAT, ///< the owner's clock had a beat here
} replica_step;

/// Runs the next tick, or plays the next item. If the replica has diverged or fallen behind, it
/// closes its source's send queue, and waits for a new source.
replica_step replica_advance(struct room *room, uint64_t *beat);

#endif
