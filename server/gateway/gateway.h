/// Lets this node's clients into every world of its cluster, and other nodes' clients into its own.
#ifndef SERVER_GATEWAY_GATEWAY_H
#define SERVER_GATEWAY_GATEWAY_H

#include "cluster/cluster.h"
#include "net/route.h"

/// For the daemon, which starts and closes it. The caller then calls `free` on it.
router *gateway_create(cluster *node);

#endif
