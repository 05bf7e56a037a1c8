/// Decodes a large message, or serves a slow command, on another of the pool's threads, while its
/// sender's world goes on.
#ifndef SERVER_ROOM_ERRAND_H
#define SERVER_ROOM_ERRAND_H

#include "client/client.h"

struct registry;

/// The request is the errand's until REQUEST_ERRAND_DONE comes to the sender's world. It then holds
/// the refusal, if there is one.
void errand_start(scheduler *threads, struct registry *worlds, request *asked);

/// The same, for a command that is served in the world's own turn.
void errand_open(request *asked);

/// Hands the request back to its sender's world, once its wait_group is owed nothing else.
void errand_finish(request *asked);

#endif
