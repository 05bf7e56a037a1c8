/// Makes a node a way into every world of its cluster, and lets other nodes' clients into its own.
/// Only the socket loop's thread calls it.
#ifndef SERVER_GATEWAY_GATEWAY_H
#define SERVER_GATEWAY_GATEWAY_H

#include "gateway/tunnel.h"
#include "room/registry.h"

typedef struct gateway {
    peer_links links;
    struct registry *worlds;
    uint64_t max_buffered;
    notifier notifier; ///< its readers are tunnel_users
    uv_timer_t retry;
    bool is_stopping;
    TAILQ_HEAD(, proxy_client) passages; ///< that have their way
    TAILQ_HEAD(, proxy_client) waiting;  ///< the others
    LIST_HEAD(, proxy_server) envoys;
    LIST_HEAD(, relay) relays;
    uint64_t resyncs; ///< of replicas that had diverged or fallen behind
} gateway;

/// `max_buffered` is the daemon's limit on messages in memory. NULL if it fails.
gateway *gateway_open(cluster *joined, struct registry *worlds, uv_loop_t *loop,
                      uint64_t max_buffered, failure *why);

/// Sends every client on its way to another node, after what is queued for it.
void gateway_stop(gateway *self);

/// Once every passage has been left, and the registry has stopped. The loop then has to run
/// before gateway_free, which takes NULL too.
void gateway_close(gateway *self);
void gateway_free(gateway *self);

/// Has the passages and relays that wait try again in a moment, or at once.
void gateway_retry_soon(gateway *self);
void gateway_retry_now(gateway *self);

/// Call it several times a second.
void gateway_sweep(gateway *self);

/// An Opening that has been sent.
typedef struct open_attempt {
    uint64_t time;
    uint64_t epoch; ///< of the owner that it went to
} open_attempt;

/// Whether to wait no longer for the answer, and to ask again.
bool open_attempt_is_stale(open_attempt made, location where, uint64_t now);

/// How a send queue's closing is told through a tunnel, and back.
msg_TunnelEnd ending_for(send_queue_state state);
send_queue_state send_queue_state_for(msg_TunnelEnd end);

typedef struct gateway_stats {
    uint64_t tunnelled, relayed; ///< of this node's clients
    uint64_t envoys, feeds;      ///< other nodes' clients and relays, in this node's worlds
    uint64_t replicas;
} gateway_stats;

gateway_stats gateway_measure(const gateway *self);

#endif
