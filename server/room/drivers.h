/// What a client may do with seats, beyond what the world itself can tell.
#ifndef SERVER_ROOM_DRIVERS_H
#define SERVER_ROOM_DRIVERS_H

#include "room/room.h"

/// Checks a `sit` against the client's token, and both it and an `input` against their rates. Other
/// commands pass.
bool drivers_admit(const struct room *room, const request *req, failure *why);

#endif
