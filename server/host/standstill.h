/// Holds a stored world still, with all of it durable, so that it can go on somewhere else.
/// Commands that would change it wait, unanswered. Both functions block, and are not for the pool's
/// threads.
#ifndef SERVER_HOST_STANDSTILL_H
#define SERVER_HOST_STANDSTILL_H

#include "host/directory.h"

/// NULL if it fails, and then the world goes on.
struct host *standstill_begin(directory *worlds, const char *name, failure *why);

void standstill_end(struct host *held);

#endif
