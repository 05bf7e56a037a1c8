/// Keeps a stored world in step with its journal, in the world's own turns: sends the replies that
/// have become durable, writes checkpoints, and after a failed write goes back and tries again.
#ifndef SERVER_ROOM_PERSIST_H
#define SERVER_ROOM_PERSIST_H

#include "room/dispatch.h"

/// Acts on what the journal has done meanwhile.
void keeper_catch_up(dispatcher *requests);

/// The same, and writes a checkpoint if one is due. Returns when to call it again.
uint64_t keeper_attend(dispatcher *requests);

/// Writes a checkpoint unless the last one is up to date. For a world that gets no more turns.
void keeper_finish(dispatcher *requests);

#endif
