/// The listening socket. It is libuv's and not libwebsockets', which cannot say why a bind failed
/// and spins when it runs out of file descriptors.
#ifndef SERVER_NET_LISTENER_H
#define SERVER_NET_LISTENER_H

#include "net/hub.h"

typedef struct listener {
    uv_tcp_t socket;
    hub *shared;
    struct lws_vhost *vhost; ///< adopts what is accepted; to be set before the loop runs
} listener;

/// Sets a port of 0 in the settings to the one that was chosen. The caller closes the socket, also
/// on failure.
bool listener_open(listener *opened, uv_loop_t *loop, hub *shared, failure *why);

#endif
