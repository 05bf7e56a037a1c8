/// A world that runs in real time, in turns on a pool's threads.
#ifndef SERVER_HOST_HOST_H
#define SERVER_HOST_HOST_H

#include "host/stage.h"

typedef struct host host;
struct directory;

/// Takes over the production and starts its clock. The host is the pool's. It ends once its inbox
/// is closed and its last guest has left.
host *host_start(pool *threads, struct directory *worlds, const char *name, production taken);

stage *host_stage(host *running);

inbox *host_inbox(host *running);

#endif
