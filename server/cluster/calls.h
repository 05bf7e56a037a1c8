/// What one node asks of another, or of itself. Each call blocks until it is done.
#ifndef SERVER_CLUSTER_CALLS_H
#define SERVER_CLUSTER_CALLS_H

#include "cluster/node.h"

/// Starts answering. It ends with bus_unsubscribe of `node->calls`.
bool calls_listen(cluster *node, failure *why);

/// For a world that has just been claimed for `taker`. Returns when it runs there.
bool call_adopt(cluster *node, node_id taker, const char *name, failure *why);

/// These two find the world's owner, and wait a while for one. They fail with FAILURE_NOT_FOUND if
/// there is no such world.
bool call_hand_over(cluster *node, const char *name, node_id taker, failure *why);
bool call_erase(cluster *node, const char *name, failure *why);

/// Returns as soon as that node has begun.
bool call_drain(cluster *node, node_id drained, failure *why);

#endif
