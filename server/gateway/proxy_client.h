/// The route of a client whose world was not running on this node when it connected. It waits for
/// the world to have an owner, and then leads through a tunnel, to a relay if the client is a
/// spectator, or into the world if that has come here.
#ifndef SERVER_GATEWAY_PROXY_CLIENT_H
#define SERVER_GATEWAY_PROXY_CLIENT_H

#include "gateway/state.h"

route proxy_client_open(gateway *gate, const char *world_name, const client_hello *hello,
                        notify_target reader);

void proxy_clients_retry(gateway *gate);
void proxy_clients_close(gateway *gate);
void proxy_clients_count(const gateway *gate, gateway_stats *stats);

#endif
