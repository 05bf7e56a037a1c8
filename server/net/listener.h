/// The listening socket. It is libuv's and not libwebsockets', which cannot say why a bind failed
/// and spins when it runs out of file descriptors.
#ifndef SERVER_NET_LISTENER_H
#define SERVER_NET_LISTENER_H

#include "net/server.h"

typedef struct listener {
    uv_tcp_t socket;
    uv_idle_t next_round; ///< runs once after a round in which callers came
    uint32_t accepted;    ///< in this round of the loop
    bool is_called;       ///< libuv holds a caller, and takes no more until that is accepted
    net_server *server;
    struct lws_vhost *vhost; ///< adopts what is accepted; to be set before the loop runs
} listener;

/// Sets a port of 0 in the address to the one that was chosen. The caller closes it, also on
/// failure.
bool listener_open(listener *opened, uv_loop_t *loop, net_server *server, authority *address,
                   failure *why);

void listener_close(listener *closed);

#endif
