/// The owner's end of a tunnel: an ordinary client, whose client or relay is on another node.
#ifndef SERVER_GATEWAY_PROXY_SERVER_H
#define SERVER_GATEWAY_PROXY_SERVER_H

#include "gateway/gateway.h"

/// What to ask the owner for, so that it makes the client that this client_hello would make here.
/// It borrows from both.
msg_OpenRequest open_request_for(const char *world_name, const client_hello *hello);

/// Accepts or refuses an Opening.
void proxy_server_accept(gateway *gate, peer_link *opener, uint64_t number,
                         const msg_OpenRequest *open);

void proxy_servers_close(gateway *gate);

/// Ends the one that has the most in memory, if that is more than an equal share of the limit.
void proxy_servers_evict(gateway *gate);

void proxy_servers_count(const gateway *gate, gateway_stats *figures);

/// Gives a client what has come through its tunnel, and takes the bytes over.
void deliver_to_client(struct client *sender, tunnel_message delivered);

#endif
