/// One tick of a room, whoever asks for it: its clock, a `step`, a lockstep or a feed.
#ifndef SERVER_ROOM_TICK_H
#define SERVER_ROOM_TICK_H

#include "room/room.h"

/// Advances the world, tells the clients what happened, and applies what has fallen due.
void room_tick(struct room *room);

/// The schedules of the present tick, or in a replay its records.
void room_apply_due(struct room *room);

#endif
