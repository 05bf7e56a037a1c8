/// The listening socket. It is libuv's and not libwebsockets', which cannot say why a bind failed
/// and spins when it runs out of file descriptors.
#ifndef SERVER_NET_LISTENER_H
#define SERVER_NET_LISTENER_H

#include <libwebsockets.h>
#include <uv.h>

#include "base/failure.h"
#include "net/address.h"

typedef struct listener {
    uv_tcp_t socket;
    struct lws_vhost *vhost; ///< adopts what is accepted; to be set before the loop runs
} listener;

/// Sets a port of 0 to the one that was chosen. The caller closes the socket, also on failure.
bool listener_open(listener *opened, uv_loop_t *loop, authority *address, failure *why);

#endif
