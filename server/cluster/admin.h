/// What an operator does to a cluster from outside its nodes. All of it blocks.
#ifndef SERVER_CLUSTER_ADMIN_H
#define SERVER_CLUSTER_ADMIN_H

#include "cluster/cluster.h"
#include "messages.h"

/// The caller ends with cluster_close. NULL if it fails.
cluster *cluster_open_admin(const cluster_settings *settings, bool may_create, failure *why);

/// Waits for each node to renew its lease, or to let it run out.
msg_ClusterStatus cluster_status(cluster *visited, arena *memory);

// A node goes by its id, or by its name if no other that is alive has that.

/// Returns once the node has no world left.
bool cluster_drain_node(cluster *visited, const char *node, failure *why);

bool cluster_move_world(cluster *visited, const char *name, const char *node, failure *why);

typedef struct transfer {
    store *folder;
    const char *only_world; ///< NULL for all
    bool replaces;          ///< the worlds that the other side has already
    void (*on_copied)(const char *name);
} transfer;

/// These two copy worlds. They check the names before they copy any.
bool cluster_import(cluster *visited, const transfer *plan, failure *why);
bool cluster_export(cluster *visited, const transfer *plan, failure *why);

#endif
