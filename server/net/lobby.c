#include "net/lobby.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/duration.h"

enum {
    /// A dropped socket keeps its descriptor until the loop's round ends.
    MOST_CLOSING = 16,
};

void pending_remove(net_server *server, pending_socket *leaver)
{
    if (!leaver->is_waiting)
        return;
    leaver->is_waiting = false;
    TAILQ_REMOVE(&server->pending, leaver, link);
    ip_counts_remove(&server->pending_by_ip, &leaver->peer);
}

static void drop(net_server *server, pending_socket *dropped, rejection cause)
{
    server_note_rejection(server, cause, &dropped->peer);
    pending_remove(server, dropped);
    shutdown(lws_get_socket_fd(dropped->socket), SHUT_RDWR); // so that nothing is waited for
    lws_set_timeout(dropped->socket, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
}

static rejection check_room(const net_server *server, const ip_address *peer)
{
    const net_settings *limits = &server->settings;
    if (ip_counts_get(&server->pending_by_ip, peer) >= limits->max_handshakes_per_address &&
        !ip_is_localhost(peer) && !ip_ranges_contain(&limits->proxies, peer))
        return REJECT_ADDRESS_HANDSHAKES;
    size_t most = (size_t)limits->max_connections + limits->max_handshakes + MOST_CLOSING;
    return server->sockets >= most ? REJECT_HANDSHAKES : NOT_REJECTED;
}

void pending_adopt(net_server *server, struct lws_vhost *vhost, int descriptor, ip_address peer)
{
    rejection verdict = check_room(server, &peer);
    if (verdict) {
        server_note_rejection(server, verdict, &peer);
        close(descriptor);
        return;
    }
    // The oldest gives way, so that those who dawdle cannot keep the prompt out.
    if (server->pending_by_ip.total >= server->settings.max_handshakes)
        drop(server, TAILQ_FIRST(&server->pending), REJECT_HANDSHAKES);
    struct lws *socket = lws_adopt_socket_vhost(vhost, descriptor); // which closes it on failure
    if (!socket)
        return;
    pending_socket *newcomer = allocate(sizeof *newcomer);
    *newcomer =
        (pending_socket){.socket = socket,
                         .peer = peer,
                         .is_waiting = true,
                         .deadline = uv_hrtime() + server->settings.handshake_timeout * SECOND};
    lws_set_opaque_user_data(socket, newcomer);
    TAILQ_INSERT_TAIL(&server->pending, newcomer, link);
    ip_counts_add(&server->pending_by_ip, &peer);
    server->sockets++;
}

void pending_on_destroy(struct lws *socket)
{
    pending_socket *gone = pending_of(socket);
    if (!gone)
        return;
    net_server *server = server_of(socket);
    pending_remove(server, gone);
    server->sockets--;
    lws_set_opaque_user_data(socket, NULL);
    buffer_free(&gone->page);
    free(gone);
}

void pending_drop_expired(net_server *server, uint64_t now)
{
    for (pending_socket *next, *each = TAILQ_FIRST(&server->pending); each; each = next) {
        next = TAILQ_NEXT(each, link);
        if (each->deadline && each->deadline < now)
            drop(server, each, REJECT_SLOW_HANDSHAKE);
    }
}
