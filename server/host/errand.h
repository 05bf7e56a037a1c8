/// Decodes a large message, or serves a slow command, on another of the pool's threads, while its
/// sender's world goes on.
#ifndef SERVER_HOST_ERRAND_H
#define SERVER_HOST_ERRAND_H

#include "host/guest.h"

struct directory;

/// The request is the errand's until REQUEST_ERRAND_DONE comes to the sender's world. It then holds
/// the refusal, if there is one.
void errand_start(pool *threads, struct directory *worlds, request *asked);

/// The same, for a command that is served in the world's own turn.
void errand_open(request *asked);

/// Hands the request back to its sender's world, once its receipt is owed nothing else.
void errand_finish(request *asked);

#endif
