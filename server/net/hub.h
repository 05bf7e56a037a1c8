/// What the connections of one daemon share. All of it belongs to the loop's thread.
#ifndef SERVER_NET_HUB_H
#define SERVER_NET_HUB_H

#include <libwebsockets.h>

#include "host/directory.h"

enum {
    /// The most that goes to libwebsockets at once, and so the most that it buffers for a client.
    WRITE_SIZE = 20 << 10,
};

typedef struct hub {
    directory *worlds;
    bool loopback_only;
    bool stopping;
    uv_async_t bell; ///< rung by every mailbox
    TAILQ_HEAD(, connection) connections;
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
    unsigned char *copy = memcpy(hub_of(socket)->scratch + LWS_PRE, bytes, size);
    return lws_write(socket, copy, size, (enum lws_write_protocol)protocol) >= 0;
}

#endif
