/// The inside of a cluster, which the files that run a node share.
#ifndef SERVER_CLUSTER_NODE_H
#define SERVER_CLUSTER_NODE_H

#include "base/thread.h"
#include "cluster/assignments.h"
#include "cluster/cluster.h"
#include "cluster/membership.h"
#include "cluster/world_stats.h"
#include "nats/token_store.h"
#include "room/backend.h"
#include "room/registry.h"

struct cluster {
    registry_backend base;
    node_id self;
    nats_conn *control, *traffic;
    store *journal;
    membership membership;
    assignments assignments;
    kv_token_store tokens;

    // The rest is not used by a visitor.
    struct registry *_Atomic worlds; ///< NULL unless the node is running
    buffer first_world; ///< the checkpoint that "default" starts from, if there is none
    uint32_t first_threads;
    periodic_task patrol, leader_watch, loss_watch;
    world_stats world_stats;
    nats_subscription *calls;
    /// A job waits only for those of the crews below its own, here or on another node, so that no
    /// two nodes can wait for each other.
    thread_pool *drain_pool, *op_pool, *rpc_pool, *reconcile_pool;
    atomic_bool is_draining;

    uv_mutex_t lock;
    uv_cond_t released;
    table reconcile_states; ///< of the worlds that a thread is working on, or is to
    table reserved;         ///< to each node, how many worlds are on their way to it
};

/// Connects and reads, but takes no lease. NULL if it fails.
cluster *node_open(const cluster_settings *settings, member own, bool may_create, failure *why);

static inline bool node_owns(const cluster *node, assignment seen)
{
    return is_assigned_to(seen, node->self);
}

/// The worlds that are claimed for a node.
string_list node_worlds(cluster *node, node_id owner, arena *memory);

#endif
