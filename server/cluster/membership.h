/// Which nodes are alive. Each renews its key in a bucket, and hears the others do so.
///
/// A node is judged dead only once this one has renewed its own lease steadily for all of that
/// one's. So a failure of NATS, or a pause of this process, costs nobody a lease. A wrong judgement
/// moves worlds needlessly, and no more: it is the fence that keeps them safe.
#ifndef SERVER_CLUSTER_MEMBERSHIP_H
#define SERVER_CLUSTER_MEMBERSHIP_H

#include "base/map.h"
#include "base/thread.h"
#include "cluster/node_id.h"
#include "nats/kv.h"

enum {
    RENEWALS_PER_LEASE = 8,
};

typedef struct member {
    node_id id;
    char name[MAX_NODE_NAME_BYTES + 1];
    char address[300];
    char version[32];
    msg_NodeLease_State state;
    uint32_t lease_ms, max_worlds, clients, load_percent;
    uint64_t revision; ///< 0 if it is known only from an assignment
    uint64_t heard_at;
    bool is_gone;
} member;

typedef LIST(member) member_list;

typedef struct membership {
    kv_bucket bucket;
    periodic_task renewals;
    void (*on_change)(void *context);
    void *context;
    uv_mutex_t renewing; ///< so that an older state cannot overtake a newer
    uint64_t processor_time, measured_at;
    double load;

    uv_mutex_t lock;
    member own; ///< what the next renewal says
    map members;
    uint64_t renewed_at, steady_since;
    failure last_error; ///< of the last renewal that failed
} membership;

/// `on_change` is called, on any thread and with no lock held, when a node has come or gone.
void membership_init(membership *self, member own, void (*on_change)(void *context), void *context);
bool membership_open(membership *self, stream_options options, failure *why);

/// Takes this node's lease, and keeps it until membership_destroy.
bool membership_join(membership *self, failure *why);
void membership_destroy(membership *self);

/// Tells the others at once, if it can.
void membership_set_state(membership *self, msg_NodeLease_State state);
void membership_set_address(membership *self, const char *url);

void membership_set_clients(membership *self, uint32_t clients);

/// Whether NATS has taken a renewal lately, allowing for an election.
bool membership_has_lease(membership *self, failure *why);

/// One that has never been heard of gets a lease's time from now.
member membership_get(membership *self, node_id node);

/// False once that node has left or its lease has run out.
bool membership_is_alive(membership *self, node_id node);

/// Those that have been heard and are not gone, by id.
member_list membership_list(membership *self, arena *memory);

#endif
