/// The inside of a cluster, which the files that run a node share.
#ifndef SERVER_CLUSTER_NODE_H
#define SERVER_CLUSTER_NODE_H

#include "cluster/cluster.h"
#include "cluster/crew.h"
#include "cluster/deeds.h"
#include "cluster/gazette.h"
#include "cluster/leases.h"
#include "cluster/tokens.h"
#include "host/directory.h"
#include "host/placement.h"

struct cluster {
    placement base;
    node_id self;
    bus *control, *traffic;
    store *ledger;
    leases leases;
    deeds deeds;
    shared_tokens tokens;

    // The rest is not used by a visitor.
    directory *_Atomic worlds; ///< NULL unless the node is running
    buffer first_world;        ///< the checkpoint that "default" starts from, if there is none
    uint32_t first_threads;
    rounds patrol, leader_watch, loss_watch;
    gazette gazette;
    bus_subscription *calls;
    /// A job waits only for those of the crews below its own, here or on another node, so that no
    /// two nodes can wait for each other.
    crew *drainer, *errands, *favours, *chores;
    atomic_bool is_draining;

    uv_mutex_t lock;
    uv_cond_t released;
    table custody;  ///< of the worlds that a thread is working on, or is to
    table promised; ///< to each node, how many worlds are on their way to it
};

/// Connects and reads, but takes no lease. NULL if it fails.
cluster *node_open(const cluster_settings *settings, peer own, bool may_create, failure *why);

static inline bool node_owns(const cluster *node, deed seen)
{
    return deed_is_of(seen, node->self);
}

/// The worlds that are claimed for a node.
string_list node_worlds(cluster *node, node_id owner, arena *memory);

#endif
