/// Accepts sockets, and keeps those that are not clients yet: handshakes, and downloads. Anyone can
/// open them, so their number and their time are limited.
///
/// The listening socket is libuv's and not libwebsockets', which cannot say why a bind failed and
/// spins when it runs out of file descriptors.
#ifndef SERVER_NET_LISTENER_H
#define SERVER_NET_LISTENER_H

#include "net/handshake.h"

typedef struct listener {
    uv_tcp_t socket;
    uv_idle_t next_round; ///< runs once after a round of the loop in which sockets came
    uint32_t accepted;    ///< in this round
    bool has_deferred;    ///< libuv holds a socket, and takes no more until that is accepted
    net_server *server;
    struct lws_vhost *vhost; ///< adopts what is accepted; to be set before the loop runs
} listener;

/// Sets a port of 0 in the address to the one that was chosen. The caller closes it, also on
/// failure.
bool listener_open(listener *opened, uv_loop_t *loop, net_server *server, authority *address,
                   failure *why);

void listener_close(listener *closed);

/// It lasts as long as its socket.
typedef struct pending_socket {
    TAILQ_ENTRY(pending_socket) link;
    struct lws *socket;
    ip_address peer;
    bool is_listed;    ///< in the server's `pending`
    uint64_t deadline; ///< for its handshake, or 0 once that is done
    socket_request wanted;
    rejection rejected; ///< of that request, if it is to be told after the upgrade
    span download;      ///< what is left to send
    buffer page;        ///< holds the download, if that was made for this socket
} pending_socket;

static inline pending_socket *pending_of(struct lws *socket)
{
    return lws_get_opaque_user_data(socket);
}

/// For one that has become a client.
void pending_remove(net_server *server, pending_socket *removed);

void pending_on_destroy(struct lws *socket);

void pending_drop_expired(net_server *server, uint64_t now);

#endif
