/// Makes a stage follow a world that another node owns. The engine is deterministic, so the
/// world's feed needs only a checkpoint, the records and the ticks. Its hashes prove the result.
#ifndef SERVER_ROOM_REPLICA_H
#define SERVER_ROOM_REPLICA_H

#include "room/state.h"

typedef struct replica {
    uint32_t source_id; ///< of the peer whose feed is being played
    msg_Feed feed;      ///< the part that has been taken from it
    size_t played;      ///< of its items
    arena memory;       ///< of those
    size_t owed;        ///< how much of the feed had come at the next time, and is still not taken
    uint64_t owed_since;
} replica;

/// For a stage that has no clients yet.
void replica_init(replica *self, stage *shown);

void replica_destroy(replica *self);

typedef enum replica_step {
    REPLICA_IDLE,
    REPLICA_WORKED,
    REPLICA_BEAT, ///< the owner's clock has struck here
} replica_step;

/// Runs the next tick, or plays the next item. If the replica has diverged or fallen behind, it
/// closes its source's send queue, and waits for a new source.
replica_step replica_advance(replica *self, stage *shown, uint64_t *beat);

#endif
