/// A client's way into a world that was not running on this node when it came. To the network side
/// it is what a client is. It waits for the world to have an owner, and then leads through a
/// tunnel, to a relay if the client is a spectator, or into the world if that has come here.
#ifndef SERVER_GATEWAY_PROXY_CLIENT_H
#define SERVER_GATEWAY_PROXY_CLIENT_H

#include "gateway/gateway.h"

typedef struct proxy_client proxy_client;

proxy_client *proxy_client_open(gateway *gate, const char *world_name, const client_hello *hello,
                                notify_target reader);

/// For its state and its size. It may be another one after the reader has been called.
send_queue *proxy_client_queue(proxy_client *self);

/// These are like send_queue_pop and the functions of client.h.
message_buffer *proxy_client_take(proxy_client *self);
void proxy_client_submit(proxy_client *self, buffer bytes, encoding format);
void proxy_client_refuse(proxy_client *self, span start, encoding format, const failure *why);
bool proxy_client_is_busy(const proxy_client *self);
void proxy_client_leave(proxy_client *self);

/// The bytes of its client's messages that wait on this node.
size_t proxy_client_backlog(const proxy_client *self);

// For the gateway.

void proxy_clients_retry(gateway *gate);
void proxy_clients_close(gateway *gate);
void proxy_clients_count(const gateway *gate, gateway_stats *figures);

#endif
