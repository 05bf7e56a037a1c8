/// What one node asks of another, or of itself. Each call blocks until it is done.
#ifndef SERVER_CLUSTER_RPC_H
#define SERVER_CLUSTER_RPC_H

#include "cluster/node.h"

/// Fills in the answer to a call, with its lists and texts in `memory`.
typedef bool rpc_handler(cluster *node, const msg_NodeCall *call, msg_NodeAnswer *answer,
                         arena *memory, failure *why);

/// Starts answering, on the node's pools. It ends with nats_unsubscribe of `rpc_subscription`.
bool rpc_listen(cluster *node, rpc_handler *handle, failure *why);

/// For a world that has just been assigned to `target`. Returns when it runs there.
bool rpc_adopt(cluster *node, node_id target, const char *name, failure *why);

/// These two find the world's owner, and wait a while for one. They fail with FAILURE_NOT_FOUND if
/// there is no such world.
bool rpc_hand_over(cluster *node, const char *name, node_id target, failure *why);
bool rpc_delete(cluster *node, const char *name, failure *why);

/// Returns as soon as that node has begun.
bool rpc_drain(cluster *node, node_id drained, failure *why);

#endif
