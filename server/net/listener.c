#include "net/listener.h"

#include <fcntl.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/duration.h"

enum {
    /// A burst of new sockets must not keep the loop from the clients that it has.
    ACCEPTS_PER_ROUND = 16,
    /// A dropped socket keeps its descriptor until the loop's round ends.
    MAX_CLOSING = 16,
};

void pending_remove(net_server *server, pending_socket *removed)
{
    if (!removed->is_listed)
        return;
    removed->is_listed = false;
    TAILQ_REMOVE(&server->pending, removed, link);
    ip_counts_remove(&server->pending_by_ip, &removed->peer);
}

static void drop(net_server *server, pending_socket *dropped, rejection cause)
{
    server_note_rejection(server, cause, &dropped->peer);
    pending_remove(server, dropped);
    shutdown(lws_get_socket_fd(dropped->socket), SHUT_RDWR); // so that nothing is waited for
    lws_set_timeout(dropped->socket, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
}

static rejection check_limits(const net_server *server, const ip_address *peer)
{
    const net_settings *limits = &server->settings;
    if (ip_counts_get(&server->pending_by_ip, peer) >= limits->max_handshakes_per_address &&
        !ip_is_localhost(peer) && !ip_ranges_contain(&limits->proxies, peer))
        return REJECT_ADDRESS_HANDSHAKES;
    size_t most = (size_t)limits->max_connections + limits->max_handshakes + MAX_CLOSING;
    return server->sockets >= most ? REJECT_HANDSHAKES : NOT_REJECTED;
}

/// Takes the descriptor over, and closes it if a limit is reached.
static void pending_adopt(net_server *server, struct lws_vhost *vhost, int descriptor,
                          ip_address peer)
{
    rejection rejected = check_limits(server, &peer);
    if (rejected) {
        server_note_rejection(server, rejected, &peer);
        close(descriptor);
        return;
    }
    // The oldest gives way, so that slow handshakes cannot keep fast ones out.
    if (server->pending_by_ip.total >= server->settings.max_handshakes)
        drop(server, TAILQ_FIRST(&server->pending), REJECT_HANDSHAKES);
    struct lws *socket = lws_adopt_socket_vhost(vhost, descriptor); // which closes it on failure
    if (!socket)
        return;
    pending_socket *added = allocate(sizeof *added);
    *added =
        (pending_socket){.socket = socket,
                         .peer = peer,
                         .is_listed = true,
                         .deadline = uv_hrtime() + server->settings.handshake_timeout * SECOND};
    lws_set_opaque_user_data(socket, added);
    TAILQ_INSERT_TAIL(&server->pending, added, link);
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

/// Keeps the kernel from holding megabytes of stale snapshots for a slow client.
static void limit_unsent_bytes(int descriptor)
{
    int most = 32 << 10;
    setsockopt(descriptor, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &most, sizeof most);
}

static void free_handle(uv_handle_t *handle)
{
    free(handle);
}

static void accept_socket(const listener *source)
{
    uv_stream_t *stream = (uv_stream_t *)&source->socket;
    struct sockaddr_storage peer;
    int size = sizeof peer;
    uv_tcp_t *accepted = allocate(sizeof *accepted);
    uv_tcp_init(stream->loop, accepted);
    int descriptor = -1;
    if (uv_accept(stream, (uv_stream_t *)accepted) == 0 && uv_tcp_nodelay(accepted, 1) == 0 &&
        uv_tcp_getpeername(accepted, (struct sockaddr *)&peer, &size) == 0 &&
        uv_fileno((uv_handle_t *)accepted, &descriptor) == 0) {
        descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
        if (descriptor < 0)
            server_note_rejection(source->server, REJECT_DESCRIPTORS, NULL);
    }
    uv_close((uv_handle_t *)accepted, free_handle);
    if (descriptor >= 0) {
        limit_unsent_bytes(descriptor);
        pending_adopt(source->server, source->vhost, descriptor, ip_of_socket_address(&peer));
    }
}

static void on_next_round(uv_idle_t *round)
{
    listener *source = round->data;
    uv_idle_stop(round);
    source->accepted = 0;
    if (source->has_deferred)
        accept_socket(source);
    source->has_deferred = false;
}

static void on_connection(uv_stream_t *stream, int status)
{
    listener *source = stream->data;
    if (status < 0) // without a descriptor to spare, libuv has itself turned away all that waited
        return;
    uv_idle_start(&source->next_round, on_next_round);
    source->has_deferred = ++source->accepted >= ACCEPTS_PER_ROUND;
    if (!source->has_deferred)
        accept_socket(source);
}

bool listener_open(listener *opened, uv_loop_t *loop, net_server *server, authority *address,
                   failure *why)
{
    opened->server = server;
    uv_tcp_init(loop, &opened->socket);
    uv_idle_init(loop, &opened->next_round);
    opened->socket.data = opened->next_round.data = opened;
    struct sockaddr_storage storage;
    struct sockaddr *bound = (struct sockaddr *)&storage;
    int size = sizeof storage;
    int status = authority_to_socket_address(address, &storage) ? 0 : UV_EINVAL;
    if (status == 0)
        status = uv_tcp_bind(&opened->socket, bound, 0);
    if (status == 0)
        status = uv_listen((uv_stream_t *)&opened->socket, SOMAXCONN, on_connection);
    if (status == 0)
        status = uv_tcp_getsockname(&opened->socket, bound, &size);
    if (status != 0)
        return fail(why, FAILURE_INVALID, "cannot listen on port %d of %s: %s%s", address->port,
                    address->host, uv_strerror(status),
                    status == UV_EADDRINUSE ? "; choose another with --listen" : "");
    address->port = ntohs(storage.ss_family == AF_INET6 ? ((struct sockaddr_in6 *)bound)->sin6_port
                                                        : ((struct sockaddr_in *)bound)->sin_port);
    return true;
}

void listener_close(listener *closed)
{
    uv_close((uv_handle_t *)&closed->socket, NULL);
    uv_close((uv_handle_t *)&closed->next_round, NULL);
}
