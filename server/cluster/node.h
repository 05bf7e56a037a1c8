/// The state of this node, which the files of this folder share.
#ifndef SERVER_CLUSTER_NODE_H
#define SERVER_CLUSTER_NODE_H

#include "cluster/membership.h"
#include "cluster/world_stats.h"
#include "nats/journal_store.h"
#include "nats/token_store.h"
#include "room/registry.h"

typedef struct cluster {
    registry_backend base;
    node_id self;
    nats_conn *control; ///< for the journal, the buckets and calls
    nats_conn *traffic; ///< for clients' messages, which so cannot hold up the lease
    store *journal;
    membership membership;
    assignments assignments;
    kv_token_store tokens;

    // The rest is not used by the operator's commands.
    struct registry *_Atomic worlds; ///< NULL unless the node is running
    buffer first_world; ///< the checkpoint that "default" starts from, if there is none
    uint32_t first_threads;
    periodic_task reconciler, leader_watch, loss_watch;
    world_stats world_stats;
    nats_subscription *rpc_subscription;
    bool (*rpc_handler)(struct cluster *node, const msg_NodeCall *call, msg_NodeAnswer *answer,
                        arena *memory, failure *why);
    /// A job waits only for jobs of the pools after its own, here or on another node, so that no
    /// two nodes can wait for each other.
    thread_pool *drain_pool, *op_pool, *rpc_pool, *reconcile_pool;
    atomic_bool is_draining;

    uv_mutex_t lock; ///< for the two maps, and to keep `worlds` from going
    uv_cond_t world_unlocked;
    map reconcile_states; ///< of the worlds that a thread is working on, or is to
    map reserved;         ///< for each node, how many worlds are on their way to it
} cluster;

static inline bool node_owns(const cluster *node, assignment seen)
{
    return is_assigned_to(seen, node->self);
}

#endif
