/// Serves a room's requests between its ticks, each client's in order:
///
///     authorize -> deduplicate -> admit -> execute -> reply
///
/// A client is runnable, or blocked for one block_reason. Whatever may end a block makes all
/// blocked clients runnable, and those that still cannot go on are blocked again.
#ifndef SERVER_ROOM_DISPATCH_H
#define SERVER_ROOM_DISPATCH_H

#include "room/room.h"

/// Takes in what has come to the inbox, and unblocks those whose time has come.
void dispatch_collect(struct room *room);

static inline bool dispatch_has_work(const struct room *room)
{
    return room->step || !STAILQ_EMPTY(&room->runnable);
}

/// Serves the next request, or runs the next tick of a step, or both.
void dispatch_next(struct room *room);

/// Describing a world takes about as long as a tick, and every command outdates the description. So
/// while a world runs, new clients that would delay it are blocked until this call. `next_tick_at`
/// is when the next tick is due, or 0.
void dispatch_allow_welcomes(struct room *room, uint64_t next_tick_at);

/// Refuses the step that is in progress, if there is one.
void dispatch_abort_step(struct room *room, failure why);

/// For a deleted world with no work left. Returns whether all clients have gone.
bool dispatch_close_clients(struct room *room);

/// Drops the requests that are left, and tells nobody.
void dispatch_drop_requests(struct room *room);

#endif
