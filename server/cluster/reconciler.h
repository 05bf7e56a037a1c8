/// Keeps what runs on this node in step with the deeds. One thread at a time works on a world.
#ifndef SERVER_CLUSTER_RECONCILER_H
#define SERVER_CLUSTER_RECONCILER_H

#include "cluster/node.h"

/// Waits until no other thread holds the world. A holder does not wait for another node.
void reconciler_lock_world(cluster *node, const char *name);
void reconciler_unlock_world(cluster *node, const char *name);

/// Has the world settled soon, if it needs that. It does not block.
void reconciler_enqueue(cluster *node, const char *name, assignment seen);

/// Starts the world if it is claimed for this node, and lets go of it if it is not.
bool reconciler_sync(cluster *node, const char *name, failure *why);

/// These two are for a world that is claimed for this node. The first only changes the deed, once
/// the world stands still, and the other node then loads it.
bool reconciler_hand_over(cluster *node, const char *name, node_id taker, failure *why);
bool reconciler_delete(cluster *node, const char *name, failure *why);

#endif
