/// Keeps a stored room in step with its journal: sends the replies that have become durable, writes
/// checkpoints, and after a failed write rolls the world back and tries again.
#ifndef SERVER_ROOM_PERSIST_H
#define SERVER_ROOM_PERSIST_H

#include "room/room.h"

/// Acts on what the journal has done meanwhile.
void persist_poll(struct room *room);

/// The same, and writes a checkpoint if one is due. Returns when to call it again.
uint64_t persist_run(struct room *room);

/// Writes a checkpoint unless the last one is up to date. For a room that gets no more turns.
void persist_finish(struct room *room);

/// Holds a stored world still, with all of it durable, so that it can go on somewhere else.
/// Commands that would change it are blocked. NULL if it fails, and then the world goes on.
///
/// These two block, and are not for the scheduler's threads.
struct room *room_freeze(struct registry *worlds, const char *name, failure *why);
void room_unfreeze(struct room *room);

#endif
