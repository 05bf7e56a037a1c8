/// Keeps what runs on this node in step with the assignments, and finds nodes for the worlds that
/// have lost theirs. One thread at a time works on a world.
#ifndef SERVER_CLUSTER_RECONCILER_H
#define SERVER_CLUSTER_RECONCILER_H

#include "cluster/node.h"

/// Waits until no other thread has locked the world. While it is locked, wait for no other node.
void reconciler_lock_world(cluster *node, const char *name);
void reconciler_unlock_world(cluster *node, const char *name);

/// Has reconciler_sync called soon, if the world needs that. It does not block.
void reconciler_enqueue(cluster *node, const char *name, assignment seen);

/// Starts the world if it is assigned to this node, and unloads it if it is not.
bool reconciler_sync(cluster *node, const char *name, failure *why);

/// These two are for a world that is assigned to this node. The first only freezes the world and
/// changes its assignment, and the other node then loads it.
bool reconciler_hand_over(cluster *node, const char *name, node_id target, failure *why);
bool reconciler_delete(cluster *node, const char *name, failure *why);

// The node's periodic tasks. `context` is the cluster.

/// Fetches the changes that were missed, enqueues this node's worlds, and publishes their stats. On
/// the coordinator, which is the node with the lowest id, it also reassigns dead nodes' worlds.
void reconciler_run(void *context);

/// The coordinator keeps the leaders of the journal's streams apart. This can wait for seconds, so
/// it has a thread of its own.
void reconciler_watch_leaders(void *context);

/// Looks whether NATS has lost what this node still knows, and has that written again.
void reconciler_watch_for_loss(void *context);

#endif
