/// Keeps one player from slowing a world down for the rest. It finds out whose bodies or joints
/// take the time, and disables them. Nothing is deleted.
#ifndef SERVER_ROOM_WATCHDOG_H
#define SERVER_ROOM_WATCHDOG_H

#include "room/room.h"

/// Advances the world by a tick. One that players make too long is aborted, and is run again
/// without its cause.
void watchdog_step(struct room *room);

/// For after a tick by the clock, which took this much processor time.
void watchdog_note_tick(struct room *room, uint64_t work);

/// Whether a served room can take what a command would add. `player` is NULL for an admin.
bool watchdog_admits(const struct room *room, const char *player, const msg_ClientMessage *message,
                     failure *why);

#endif
