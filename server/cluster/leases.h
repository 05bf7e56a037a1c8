/// Which nodes are alive. Each renews its key in a bucket, and hears the others do so.
///
/// A node is judged dead only once this one has renewed its own lease steadily for all of that
/// one's. So a failure of NATS, or a pause of this process, costs nobody a lease. A wrong verdict
/// moves worlds needlessly, and no more: it is the fence that keeps them safe.
#ifndef SERVER_CLUSTER_LEASES_H
#define SERVER_CLUSTER_LEASES_H

#include "cluster/bucket.h"
#include "cluster/format.h"
#include "cluster/node_id.h"
#include "cluster/rounds.h"
#include "cluster/table.h"

enum {
    RENEWALS_A_LEASE = 8,
};

typedef struct peer {
    node_id id;
    char name[MAX_NODE_NAME_BYTES + 1];
    char address[300];
    char version[32];
    msg_NodeLease_State state;
    uint32_t lease_ms, max_worlds, clients, load_percent;
    uint64_t revision; ///< 0 if it is known only from a deed
    uint64_t heard_at;
    bool is_gone;
} peer;

typedef LIST(peer) peer_list;

typedef struct leases {
    bucket bucket;
    rounds renewals;
    void (*on_change)(void *context);
    void *context;
    uv_mutex_t renewing; ///< so that an older state cannot overtake a newer
    uint64_t processor_time, measured_at;
    double load;

    uv_mutex_t lock;
    peer own; ///< what the next renewal says
    table peers;
    uint64_t renewed_at, steady_since;
    failure trouble; ///< of the last renewal that failed
} leases;

/// `on_change` is called, on any thread and with no lock held, when a node has come or gone.
void leases_init(leases *self, peer own, void (*on_change)(void *context), void *context);
bool leases_open(leases *self, premises place, failure *why);

/// Takes this node's lease, and keeps it until leases_destroy.
bool leases_hold(leases *self, failure *why);
void leases_destroy(leases *self);

/// Tells the others at once, if it can.
void leases_set_state(leases *self, msg_NodeLease_State state);
void leases_set_address(leases *self, const char *url);

void leases_set_clients(leases *self, uint32_t clients);

/// Whether NATS has taken a renewal lately, allowing for an election.
bool leases_are_renewed(leases *self, failure *why);

/// One that has never been heard of gets a lease's time from now.
peer leases_peer(leases *self, node_id node);

/// Those that have been heard and are not gone, by id.
peer_list leases_list(leases *self, arena *memory);

#endif
