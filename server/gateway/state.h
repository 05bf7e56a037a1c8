/// The state of the gateway, which the files of this folder share. Only the socket loop's thread
/// uses it.
#ifndef SERVER_GATEWAY_STATE_H
#define SERVER_GATEWAY_STATE_H

#include "gateway/tunnel.h"
#include "net/route.h"

/// Asking again costs a busy owner another Welcome, so this is generous.
#define OPEN_TIMEOUT (3 * SECOND)

enum {
    RETRY_MS = 20,
};

typedef struct gateway {
    router base;
    cluster *node;
    peer_links links;
    struct registry *worlds;
    uint64_t max_buffered; ///< the daemon's limit on messages in memory
    notifier notifier;     ///< its readers are tunnel_listeners
    uv_timer_t retry;
    uv_timer_cb on_retry;
    bool is_stopping;
    TAILQ_HEAD(, proxy_client) waiting; ///< for a way to their world
    TAILQ_HEAD(, proxy_client) routed;  ///< the others
    LIST_HEAD(, proxy_server) proxy_servers;
    map relays;       ///< by world
    uint64_t resyncs; ///< of replicas that had diverged or fallen behind
} gateway;

/// These have the proxy clients and the relays that wait try again, at once or in a moment.
static inline void gateway_retry_now(gateway *self)
{
    uv_timer_start(&self->retry, self->on_retry, 0, 0);
}

static inline void gateway_retry_soon(gateway *self)
{
    if (!uv_is_active((uv_handle_t *)&self->retry))
        uv_timer_start(&self->retry, self->on_retry, RETRY_MS, 0);
}

/// An OpenRequest that has been sent.
typedef struct open_attempt {
    uint64_t time;
    uint64_t epoch; ///< of the owner that it went to
} open_attempt;

/// Whether to wait no longer for the answer, and to ask again.
static inline bool open_attempt_is_stale(open_attempt made, location where, uint64_t now)
{
    return where.epoch != made.epoch || now > made.time + OPEN_TIMEOUT;
}

typedef struct gateway_stats {
    uint64_t tunnelled, relayed;    ///< of this node's clients
    uint64_t remote_clients, feeds; ///< other nodes' clients and relays, in this node's worlds
    uint64_t replicas;
} gateway_stats;

#endif
