/// The owner's end of a tunnel: an ordinary client of the world, which stands for a socket or a
/// relay on another node.
#ifndef SERVER_GATEWAY_PROXY_SERVER_H
#define SERVER_GATEWAY_PROXY_SERVER_H

#include "gateway/state.h"

/// What to ask the owner for, so that it makes the client that `hello` would make here. It borrows
/// from both.
msg_OpenRequest open_request_for(const char *world_name, const client_hello *hello);

/// Accepts or refuses an OpenRequest.
void proxy_server_accept(gateway *gate, peer_link *opener, uint64_t number,
                         const msg_OpenRequest *open);

void proxy_servers_close(gateway *gate);

/// Ends the one that has the most in memory, if that is more than an equal share of the limit.
void proxy_servers_evict(gateway *gate);

void proxy_servers_count(const gateway *gate, gateway_stats *stats);

/// Gives a client what has come through its tunnel, and takes the bytes over.
void deliver_to_client(struct client *sender, tunnel_message delivered);

/// What the end of a tunnel says of the send queue at the owner.
send_queue_state send_queue_state_for(msg_TunnelEnd end);

#endif
