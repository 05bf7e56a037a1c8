/// What an operator does to a cluster from outside its nodes. All of it blocks, and takes what
/// cluster_open_admin gives.
#ifndef SERVER_CLUSTER_ADMIN_H
#define SERVER_CLUSTER_ADMIN_H

#include "cluster/cluster.h"
#include "messages.h"

/// Waits for each node to renew its lease, or to let it run out.
msg_ClusterStatus cluster_status(cluster *admin, arena *memory);

// A node goes by its id, or by its name if no other that is alive has that.

/// Returns once the node has no world left.
bool cluster_drain_node(cluster *admin, const char *node, failure *why);

bool cluster_move_world(cluster *admin, const char *name, const char *node, failure *why);

typedef struct transfer {
    store *folder;
    const char *only_world; ///< NULL for all
    bool replaces;          ///< the worlds that the other side has already
    void (*on_copied)(const char *name);
} transfer;

/// These two copy worlds. They check the names before they copy any.
bool cluster_import(cluster *admin, const transfer *plan, failure *why);
bool cluster_export(cluster *admin, const transfer *plan, failure *why);

#endif
