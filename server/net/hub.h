/// What the connections of one daemon share. All of it belongs to the loop's thread.
#ifndef SERVER_NET_HUB_H
#define SERVER_NET_HUB_H

#include <libwebsockets.h>

#include "cluster/gateway.h"
#include "host/directory.h"
#include "net/census.h"
#include "net/objection.h"
#include "net/settings.h"
#include "net/tls.h"

enum {
    /// The most that goes to libwebsockets at once, and so the most that it buffers for a client.
    WRITE_SIZE = 20 << 10,
};

/// Since the start, or as of the last sweep.
typedef struct traffic {
    uint64_t connections, received_bytes, sent_bytes;
    uint64_t large_messages; ///< that were refused
    uint64_t slowdowns;      ///< of clients that passed the command rate
    uint64_t buffered_bytes;
    objection_record objections;
} traffic;

typedef struct hub {
    net_settings settings;
    directory *worlds;
    cluster *cluster; ///< NULL unless this is a node of one, like the next
    gateway *gateway;
    keyring *keys;
    tls_identity identity;
    bool draining; ///< it still serves, while its worlds go to other nodes
    bool stopping;
    bell bell;            ///< rung by every mailbox
    uv_async_t roll_call; ///< has the loop attend to the connections that are to close

    size_t sockets;             ///< of every kind, until libwebsockets has closed them
    TAILQ_HEAD(, caller) lobby; ///< those that are not clients, the oldest first
    census callers;             ///< of the lobby
    TAILQ_HEAD(, connection) connections;
    census clients; ///< of the connections
    traffic traffic;
    /// libwebsockets writes its header in front of what it sends, and frames are shared.
    unsigned char scratch[LWS_PRE + WRITE_SIZE];
} hub;

static inline hub *hub_of(struct lws *socket)
{
    return lws_context_user(lws_get_context(socket));
}

/// Writes at most WRITE_SIZE bytes.
static inline bool hub_write(struct lws *socket, const void *bytes, size_t size, int protocol)
{
    hub *shared = hub_of(socket);
    shared->traffic.sent_bytes += size;
    unsigned char *copy = memcpy(shared->scratch + LWS_PRE, bytes, size);
    return lws_write(socket, copy, size, (enum lws_write_protocol)protocol) >= 0;
}

static inline void hub_note(hub *shared, objection raised, const ip_address *against)
{
    objection_note(&shared->traffic.objections, raised, against);
}

#endif
