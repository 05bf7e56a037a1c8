/// Sockets that are not clients yet: handshakes, and downloads. Anyone can open them, so their
/// number and their time are limited.
#ifndef SERVER_NET_LOBBY_H
#define SERVER_NET_LOBBY_H

#include "net/handshake.h"

/// It lasts as long as its socket.
typedef struct pending_socket {
    TAILQ_ENTRY(pending_socket) link;
    struct lws *socket;
    ip_address peer;
    bool is_waiting;   ///< in the lobby
    uint64_t deadline; ///< for its handshake, or 0 once that is done
    socket_request wanted;
    rejection verdict; ///< on that, if it is to be told after the upgrade
    span download;     ///< what is left to send
    buffer page;       ///< holds the download, if that was made for this caller
} pending_socket;

static inline pending_socket *pending_of(struct lws *socket)
{
    return lws_get_opaque_user_data(socket);
}

/// Takes the descriptor over, and closes it if there is no room.
void pending_adopt(net_server *server, struct lws_vhost *vhost, int descriptor, ip_address peer);

/// For a caller that has become a client.
void pending_remove(net_server *server, pending_socket *leaver);

void pending_on_destroy(struct lws *socket);

void pending_drop_expired(net_server *server, uint64_t now);

#endif
