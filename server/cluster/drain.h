/// Hands all of a node's worlds to the others, a few at a time, so that none waits in a queue while
/// it is frozen.
#ifndef SERVER_CLUSTER_DRAIN_H
#define SERVER_CLUSTER_DRAIN_H

#include "cluster/node.h"

/// Only starts it. Worlds that no node takes stay until registry_stop. `on_drained`, unless NULL,
/// is called once on another thread, at the latest within registry_stop.
void cluster_drain(cluster *node, void (*on_drained)(void *context), void *context);

#endif
