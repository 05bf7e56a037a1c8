/// Holds a stored world still, with all of it durable, so that it can go on somewhere else.
/// Commands that would change it wait, unanswered. Both functions block, and are not for the pool's
/// threads.
#ifndef SERVER_ROOM_LOCK_H
#define SERVER_ROOM_LOCK_H

#include "room/registry.h"

/// NULL if it fails, and then the world goes on.
struct room *room_freeze(struct registry *worlds, const char *name, failure *why);

void room_unfreeze(struct room *held);

#endif
