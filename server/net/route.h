/// A connection's way to its world: as a client if that runs here, and else through a passage.
#ifndef SERVER_NET_ROUTE_H
#define SERVER_NET_ROUTE_H

#include "gateway/proxy_client.h"

/// One of the two, or neither if it leads nowhere.
typedef struct route {
    struct client *client;
    proxy_client *proxy_client;
} route;

/// `way` is NULL outside a cluster.
route route_open(struct registry *worlds, gateway *gate, const char *world_name,
                 const client_hello *hello, notify_target reader);

static inline bool route_is_open(route checked)
{
    return checked.client || checked.proxy_client;
}

/// Takes one that leads nowhere too, and leaves it so.
void route_leave(route *left);

/// These are like the functions of client.h and send queue.h.
send_queue *route_mailbox(route open);
message_buffer *route_take(route open);
void route_submit(route open, buffer bytes, encoding format);
void route_refuse(route open, span start, encoding format, const failure *why);
bool route_is_busy(route open);

/// The bytes that wait on this node, in both directions.
size_t route_buffered(route open);

#endif
