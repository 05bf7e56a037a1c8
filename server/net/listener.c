#include "net/listener.h"

#include <fcntl.h>
#include <netinet/tcp.h>
#include <stdlib.h>

#include "net/lobby.h"

enum {
    /// A crowd that comes at once must not keep the loop from those who are there.
    ACCEPTS_A_ROUND = 16,
};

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

static void accept_caller(const listener *source)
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
    if (source->is_called)
        accept_caller(source);
    source->is_called = false;
}

static void on_connection(uv_stream_t *stream, int status)
{
    listener *source = stream->data;
    if (status < 0) // without a descriptor to spare, libuv has itself turned away all that waited
        return;
    uv_idle_start(&source->next_round, on_next_round);
    source->is_called = ++source->accepted >= ACCEPTS_A_ROUND;
    if (!source->is_called)
        accept_caller(source);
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
