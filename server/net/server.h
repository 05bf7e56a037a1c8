/// What the connections of one daemon share. All of it belongs to the loop's thread.
#ifndef SERVER_NET_SERVER_H
#define SERVER_NET_SERVER_H

#include <libwebsockets.h>

#include "net/rejection.h"
#include "net/route.h"
#include "net/settings.h"
#include "net/tls.h"
#include "room/registry.h"

enum {
    /// The most that goes to libwebsockets at once, and so the most that it buffers for a client.
    WRITE_SIZE = 20 << 10,
};

/// Since the start, or as of the last housekeeping.
typedef struct traffic_stats {
    uint64_t connections, received_bytes, sent_bytes;
    uint64_t large_messages; ///< that were refused
    uint64_t slowdowns;      ///< of clients that passed the command rate
    uint64_t buffered_bytes;
    rejection_stats rejections;
} traffic_stats;

typedef struct net_server {
    net_settings settings;
    struct registry *worlds;
    router *router;         ///< NULL unless this is a node of a cluster
    uint64_t keys_revision; ///< that the clients' tokens were last checked against
    keyring *keys;
    tls_identity identity;
    bool draining; ///< it still serves, while its worlds go to other nodes
    bool stopping;
    notifier notifier;      ///< of every send queue
    uv_async_t close_check; ///< has the loop look for the connections that are to close

    size_t sockets;                       ///< of every kind, until libwebsockets has closed them
    TAILQ_HEAD(, pending_socket) pending; ///< those that are not clients, the oldest first
    ip_counts pending_by_ip;
    TAILQ_HEAD(, connection) connections;
    ip_counts connections_by_ip;
    traffic_stats traffic;
    /// libwebsockets writes its header in front of what it sends, and messages are shared.
    unsigned char scratch[LWS_PRE + WRITE_SIZE];
} net_server;

static inline net_server *server_of(struct lws *socket)
{
    return lws_context_user(lws_get_context(socket));
}

/// Writes at most WRITE_SIZE bytes.
static inline bool server_write(struct lws *socket, const void *bytes, size_t size, int protocol)
{
    net_server *server = server_of(socket);
    server->traffic.sent_bytes += size;
    unsigned char *copy = memcpy(server->scratch + LWS_PRE, bytes, size);
    return lws_write(socket, copy, size, (enum lws_write_protocol)protocol) >= 0;
}

static inline void server_note_rejection(net_server *server, rejection cause,
                                         const ip_address *address)
{
    rejection_note(&server->traffic.rejections, cause, address, "");
}

#endif
