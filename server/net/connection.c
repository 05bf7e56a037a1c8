#include "net/connection.h"

#include <poll.h>

#include "base/duration.h"
#include "base/text.h"
#include "net/listener.h"

enum {
    DRAIN_SECONDS = 60, ///< for a client that is being closed to read the reason
    EVICT_SECONDS = 5,  ///< for one that has nothing else to read
    WRITES_PER_TURN = 64,
    BYTES_PER_COMMAND = 4096, ///< a longer message counts as several, for the command rate
};

/// How far a client may run ahead of the command rate.
#define BURST SECOND

static void set_close_reason(struct lws *socket, rejection cause)
{
    const rejection_info *info = &rejections[cause];
    lws_close_reason(socket, (enum lws_close_status)info->close_code, (unsigned char *)info->reason,
                     strlen(info->reason));
}

static route open_route(net_server *server, const socket_request *wanted, notify_target reader)
{
    route local = {&local_route,
                   registry_join(server->worlds, wanted->world, &wanted->hello, reader)};
    if (local.target || !server->router)
        return local;
    return server->router->ops->open(server->router, wanted->world, &wanted->hello, reader);
}

int connection_on_open(connection *conn, struct lws *socket)
{
    net_server *server = server_of(socket);
    pending_socket *pending = pending_of(socket);
    const socket_request *wanted = &pending->wanted;
    route found = pending->rejected
                      ? (route){0}
                      : open_route(server, wanted, (notify_target){&server->notifier, conn});
    if (!found.target) {
        rejection cause = pending->rejected ? pending->rejected : REJECT_WORLD_DELETED;
        handshake_note_rejection(socket, cause, &wanted->address);
        set_close_reason(socket, cause);
        conn->phase = CONNECTION_CLOSING;
        return -1;
    }
    *conn = (connection){.socket = socket,
                         .route = found,
                         .address = wanted->address,
                         .credentials = wanted->credentials,
                         .role = wanted->hello.permissions.role,
                         .expires = wanted->hello.permissions.expires,
                         .is_quiet = wanted->hello.quiet};
    pending_remove(server, pending);
    TAILQ_INSERT_TAIL(&server->connections, conn, link);
    ip_counts_add(&server->connections_by_ip, &conn->address);
    server->traffic.connections++;
    log_info(wanted->world, "%s joined as %s%s%s", ip_format(&conn->address).text,
             role_names[conn->role], wanted->token.text[0] ? ", with token " : "",
             wanted->token.text);
    return 0;
}

void connection_leave_world(connection *conn)
{
    if (conn->route.target)
        conn->route.ops->leave(conn->route.target);
    conn->route = (route){0};
    buffer_free(&conn->incoming);
    message_release(conn->outgoing);
    conn->outgoing = NULL;
    if (conn->phase == CONNECTION_OPEN)
        conn->phase = CONNECTION_CLOSING;
}

void connection_on_close(connection *conn)
{
    if (!conn->socket)
        return;
    net_server *server = server_of(conn->socket);
    TAILQ_REMOVE(&server->connections, conn, link);
    ip_counts_remove(&server->connections_by_ip, &conn->address);
    log_debug(NULL, "%s left", ip_format(&conn->address).text);
    connection_leave_world(conn);
    *conn = (connection){.phase = CONNECTION_CLOSING};
    if (server->stopping)
        uv_async_send(&server->close_check);
}

/// It does not read the clock for a client that was never charged.
static bool is_too_fast(const connection *conn)
{
    return conn->command_rate.paid_off_at > 0 &&
           rate_limiter_debt(&conn->command_rate, uv_hrtime()) > BURST;
}

/// A client that sends faster than it may, or than its world can answer, is slowed down by TCP.
static void throttle(connection *conn)
{
    bool busy = conn->phase == CONNECTION_OPEN &&
                (conn->route.ops->is_busy(conn->route.target) || is_too_fast(conn));
    if (busy != conn->throttled)
        lws_rx_flow_control(conn->socket, LWS_RXFLOW_REASON_APPLIES | LWS_RXFLOW_REASON_USER_BOOL |
                                              LWS_RXFLOW_REASON_FLAG_PROCESS_NOW |
                                              (busy ? 0 : LWS_RXFLOW_REASON_APPLIES_ENABLE_BIT));
    conn->throttled = busy;
}

static void charge(connection *conn, uint64_t commands)
{
    net_server *server = server_of(conn->socket);
    uint32_t rate = server->settings.command_rate;
    if (conn->role == msg_Role_ADMIN || rate == 0 || commands == 0)
        return;
    uint64_t now = uv_hrtime();
    bool was_within = rate_limiter_debt(&conn->command_rate, now) <= BURST;
    rate_limiter_charge(&conn->command_rate, now, commands * (SECOND / rate));
    server->traffic.slowdowns += was_within && rate_limiter_debt(&conn->command_rate, now) > BURST;
}

/// Hands a message to the world once it is whole, or its start once it has passed the limit.
static void assemble(connection *conn, span fragment, bool complete)
{
    net_server *server = server_of(conn->socket);
    msg_Role sized_as = conn->role == msg_Role_DRIVER ? msg_Role_VIEWER : conn->role;
    uint64_t limit = server->settings.max_message[sized_as];
    if (conn->message_size > limit)
        return;
    buffer_append(&conn->incoming, fragment.data, fragment.size);
    encoding format = lws_frame_is_binary(conn->socket) ? ENCODING_PROTOBUF : ENCODING_JSON;
    if (conn->incoming.size > limit) {
        failure why;
        fail(&why, FAILURE_LIMIT, "the message is larger than the size limit of %s for %ss",
             size_in_words(limit).text, role_names[conn->role]);
        conn->route.ops->refuse(conn->route.target, buffer_span(&conn->incoming), format, &why);
        buffer_free(&conn->incoming);
        server->traffic.large_messages++;
    } else if (complete) {
        conn->route.ops->submit(conn->route.target, conn->incoming, format);
        conn->incoming = (buffer){0};
    }
}

int connection_on_receive(connection *conn, span fragment)
{
    if (conn->phase != CONNECTION_OPEN)
        return 0;
    conn->silent_rounds = 0;
    server_of(conn->socket)->traffic.received_bytes += fragment.size;
    bool complete = lws_is_final_fragment(conn->socket);
    uint64_t size = conn->message_size + fragment.size;
    assemble(conn, fragment, complete);
    charge(conn, complete + size / BYTES_PER_COMMAND - conn->message_size / BYTES_PER_COMMAND);
    conn->message_size = complete ? 0 : size;
    throttle(conn);
    return 0;
}

static bool write_fragment(connection *conn)
{
    const message_buffer *message = conn->outgoing;
    size_t rest = message->bytes.size - conn->sent;
    size_t size = rest < WRITE_SIZE ? rest : WRITE_SIZE;
    int kind = message->encoding == ENCODING_JSON ? LWS_WRITE_TEXT : LWS_WRITE_BINARY;
    if (!server_write(conn->socket, message->bytes.data + conn->sent, size,
                      lws_write_ws_flags(kind, conn->sent == 0, size == rest)))
        return false;
    conn->sent += size;
    if (size == rest) {
        message_release(conn->outgoing);
        conn->outgoing = conn->route.ops->pop(conn->route.target);
        conn->sent = 0;
    }
    return true;
}

/// Writes until the socket is full, the send queue is empty, or others should have a turn.
static bool write_messages(connection *conn)
{
    int writes = 0;
    do {
        if (!write_fragment(conn))
            return false;
    } while (conn->outgoing && ++writes < WRITES_PER_TURN && !lws_send_pipe_choked(conn->socket));
    if (conn->outgoing || conn->phase == CONNECTION_DRAINING)
        lws_callback_on_writable(conn->socket);
    return true;
}

int connection_on_writable(connection *conn)
{
    if (!conn->socket || conn->phase > CONNECTION_DRAINING)
        return 0;
    if (conn->is_ping_due) {
        conn->is_ping_due = false;
        lws_callback_on_writable(conn->socket);
        // Not empty, since libwebsockets does not report an empty pong.
        return server_write(conn->socket, "?", 1, LWS_WRITE_PING) ? 0 : -1;
    }
    if (!conn->outgoing && conn->route.target)
        conn->outgoing = conn->route.ops->pop(conn->route.target);
    if (conn->outgoing)
        return write_messages(conn) ? 0 : -1;
    // A close loses its reason if part of a write is still buffered, or if it starts in this
    // callback. So it waits for a call with nothing to write, and the close check starts it.
    if (conn->phase == CONNECTION_DRAINING) {
        conn->phase = CONNECTION_DRAINED;
        uv_async_send(&server_of(conn->socket)->close_check);
    }
    return 0;
}

static void close_with_reason(connection *conn)
{
    conn->phase = CONNECTION_CLOSING;
    set_close_reason(conn->socket, conn->close_reason);
    lws_set_timeout(conn->socket, PENDING_TIMEOUT_CLOSE_SEND, LWS_TO_KILL_SYNC);
}

void connection_on_pong(connection *conn)
{
    conn->silent_rounds = 0;
}

void connection_heartbeat(connection *conn)
{
    if (conn->phase != CONNECTION_OPEN || conn->throttled) { // nothing is being read from it
        conn->silent_rounds = 0;
    } else if (++conn->silent_rounds > HEARTBEAT_ROUNDS && !conn->is_quiet) {
        // A quiet client is a script, which may not read for hours. If its machine has gone, the
        // pings go unacknowledged and TCP ends the connection.
        server_note_rejection(server_of(conn->socket), REJECT_SILENT, &conn->address);
        lws_set_timeout(conn->socket, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
    } else if (conn->silent_rounds > 1) {
        conn->is_ping_due = true;
        lws_callback_on_writable(conn->socket);
    }
}

/// Has libwebsockets call WRITEABLE now if the socket has room, and otherwise when it has. Asking
/// the loop takes changes to the epoll set that cost as much as the write. It may free the
/// connection.
static void write_soon(struct lws *socket)
{
    // It reads too: serving the socket makes libuv forget its events of this round.
    struct lws_pollfd ready = {lws_get_socket_fd(socket), POLLIN | POLLOUT, 0};
    if (poll(&ready, 1, 0) == 1 && (ready.revents & ~POLLIN) == POLLOUT)
        lws_service_fd(lws_get_context(socket), &ready);
    else
        lws_callback_on_writable(socket);
}

static void resume_if_allowed(connection *conn)
{
    if (!conn->throttled || conn->command_rate.paid_off_at == 0)
        return;
    throttle(conn);
    if (!conn->throttled) // what it has already received is only taken up after an event
        lws_cancel_service(lws_get_context(conn->socket));
}

/// The bytes of its messages, in both directions, that wait in memory.
static size_t buffered_bytes(connection *conn)
{
    if (!conn->route.target)
        return 0;
    return conn->incoming.size + conn->route.ops->backlog(conn->route.target) +
           send_queue_size(conn->route.ops->queue(conn->route.target)) +
           (conn->outgoing ? conn->outgoing->bytes.size : 0);
}

static void begin_closing(connection *conn, rejection cause, int seconds)
{
    server_note_rejection(server_of(conn->socket), cause, &conn->address);
    conn->phase = CONNECTION_DRAINING;
    conn->close_reason = cause;
    lws_set_timeout(conn->socket, PENDING_TIMEOUT_USER_OK, seconds);
}

/// Takes the client out of its world at once, sends it nothing more, and closes it with the reason.
static void evict(connection *conn, rejection cause)
{
    if (conn->phase > CONNECTION_DRAINING || !conn->route.target)
        return;
    begin_closing(conn, cause, EVICT_SECONDS);
    connection_leave_world(conn);
    throttle(conn);
    lws_callback_on_writable(conn->socket);
    lws_cancel_service(lws_get_context(conn->socket)); // timeouts start after an event too
}

void connection_update(connection *conn)
{
    static const rejection close_reasons[] = {
        [SEND_QUEUE_OPEN] = REJECT_STOPPING,
        [SEND_QUEUE_OVERFLOWED] = REJECT_SLOW_READER,
        [SEND_QUEUE_WORLD_DELETED] = REJECT_WORLD_DELETED,
        [SEND_QUEUE_WORLD_MOVED] = REJECT_WORLD_MOVED,
        [SEND_QUEUE_NO_WORLD] = REJECT_NO_WORLD,
        [SEND_QUEUE_UNREACHABLE] = REJECT_UNREACHABLE,
        [SEND_QUEUE_BUFFERS_FULL] = REJECT_BUFFERS,
    };
    if (conn->phase == CONNECTION_DRAINED) {
        close_with_reason(conn);
        return;
    }
    if (conn->phase != CONNECTION_OPEN)
        return;
    bool stopping = server_of(conn->socket)->stopping;
    send_queue_state state = conn->route.ops->queue(conn->route.target)->state;
    if (stopping || state != SEND_QUEUE_OPEN)
        begin_closing(conn, close_reasons[state], DRAIN_SECONDS);
    // What was received while it was throttled is only taken up after an event of the loop's.
    bool is_routine = conn->phase == CONNECTION_OPEN && !conn->throttled;
    throttle(conn);
    if (is_routine && !conn->throttled)
        write_soon(conn->socket);
    else
        lws_callback_on_writable(conn->socket);
}

static void evict_unauthorized(net_server *server)
{
    connection *conn = NULL;
    TAILQ_FOREACH (conn, &server->connections, link) {
        grant granted;
        rejection rejected =
            rejection_for(keyring_authenticate(server->keys, &conn->credentials, &granted));
        if (rejected)
            evict(conn, rejected);
    }
}

/// A message that many clients share counts once.
static size_t total_buffered(net_server *server)
{
    size_t total = message_total_size() + request_total_size();
    connection *conn = NULL;
    TAILQ_FOREACH (conn, &server->connections, link)
        total += conn->incoming.size;
    return total;
}

/// Those who have left may still hold memory until their worlds let go of it, so nobody within an
/// equal share of the limit is evicted.
static void evict_largest(net_server *server, size_t excess)
{
    size_t least = server->settings.max_buffered / server->connections_by_ip.total;
    connection *conn = NULL;
    TAILQ_FOREACH (conn, &server->connections, link) {
        size_t half = buffered_bytes(conn) / 2;
        least = half > least ? half : least;
    }
    TAILQ_FOREACH (conn, &server->connections, link) {
        size_t held = buffered_bytes(conn);
        if (held <= least)
            continue;
        evict(conn, REJECT_BUFFERS);
        if (held >= excess)
            break;
        excess -= held;
    }
}

void connections_enforce_limits(net_server *server)
{
    size_t buffered = server->traffic.buffered_bytes = total_buffered(server);
    if (server->connections_by_ip.total == 0)
        return;
    keyring_refresh(server->keys);
    if (server->keys_revision != server->keys->revision)
        evict_unauthorized(server);
    server->keys_revision = server->keys->revision;
    if (buffered > server->settings.max_buffered)
        evict_largest(server, buffered - server->settings.max_buffered);
    connection *conn = NULL;
    TAILQ_FOREACH (conn, &server->connections, link) {
        if (has_expired(conn->expires))
            evict(conn, REJECT_TOKEN_EXPIRED);
        resume_if_allowed(conn);
    }
}
