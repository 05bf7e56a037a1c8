/// Chooses the least loaded nodes for worlds.
#ifndef SERVER_CLUSTER_BALANCER_H
#define SERVER_CLUSTER_BALANCER_H

#include "cluster/node.h"

/// A node for each of `count` worlds, in `memory`. It is empty for those that no node can take.
/// The operator's limit on a node's worlds holds only for those that `are_new`.
node_id *balancer_place(cluster *node, size_t count, bool are_new, arena *memory);

/// The same for one world, which counts for that node until balancer_release.
node_id balancer_reserve(cluster *node, bool is_new);
void balancer_release(cluster *node, node_id reserved);

#endif
