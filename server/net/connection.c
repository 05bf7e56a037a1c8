#include "net/connection.h"

#include <poll.h>

#include "base/duration.h"
#include "base/text.h"
#include "net/lobby.h"

enum {
    DRAIN_SECONDS = 60, ///< for a client that is being closed to read the reason
    EXPEL_SECONDS = 5,  ///< for one that has nothing else to read
    WRITES_A_TURN = 64,
    BYTES_A_COMMAND = 4096, ///< a longer message counts as several, for the command rate
};

/// How far a client may run ahead of the command rate.
#define BURST SECOND

static void set_close_reason(struct lws *socket, rejection cause)
{
    const rejection_info *told = &rejections[cause];
    lws_close_reason(socket, (enum lws_close_status)told->close_code, (unsigned char *)told->reason,
                     strlen(told->reason));
}

int connection_on_open(connection *conn, struct lws *socket)
{
    net_server *server = server_of(socket);
    pending_socket *asking = pending_of(socket);
    const socket_request *wanted = &asking->wanted;
    route found = asking->verdict
                      ? (route){0}
                      : route_open(server->worlds, server->gateway, wanted->world, &wanted->hello,
                                   (notify_target){&server->notifier, conn});
    if (!route_is_open(found)) {
        rejection cause = asking->verdict ? asking->verdict : REJECT_WORLD_DELETED;
        server_note_rejection(server, cause, &wanted->address);
        set_close_reason(socket, cause);
        conn->phase = CONNECTION_CLOSING;
        return -1;
    }
    *conn = (connection){.socket = socket,
                         .route = found,
                         .address = wanted->address,
                         .shown = wanted->shown,
                         .role = wanted->hello.permissions.role,
                         .is_quiet = wanted->hello.quiet};
    pending_remove(server, asking);
    TAILQ_INSERT_TAIL(&server->connections, conn, link);
    ip_counts_add(&server->clients, &conn->address);
    server->traffic_stats.connections++;
    log_info(wanted->world, "%s joined as %s%s%s", ip_format(&conn->address).text,
             role_names[conn->role], wanted->token.text[0] ? ", with token " : "",
             wanted->token.text);
    return 0;
}

void connection_leave_world(connection *conn)
{
    route_leave(&conn->route);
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
    ip_counts_remove(&server->clients, &conn->address);
    log_debug(NULL, "%s left", ip_format(&conn->address).text);
    connection_leave_world(conn);
    *conn = (connection){.phase = CONNECTION_CLOSING};
    if (server->stopping)
        uv_async_send(&server->roll_call);
}

static bool is_too_fast(const connection *conn)
{
    return conn->spent_until > 0 && conn->spent_until > uv_hrtime() + BURST;
}

/// A client that sends faster than it may, or than its world can answer, is slowed down by TCP.
static void throttle(connection *conn)
{
    bool busy = conn->phase == CONNECTION_OPEN && (route_is_busy(conn->route) || is_too_fast(conn));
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
    uint64_t start = conn->spent_until > now ? conn->spent_until : now;
    conn->spent_until = start + commands * (SECOND / rate);
    server->traffic_stats.slowdowns += start <= now + BURST && conn->spent_until > now + BURST;
}

/// Hands a message to the world once it is whole, or its start once it has passed the limit.
static void gather(connection *conn, span piece, bool complete)
{
    net_server *server = server_of(conn->socket);
    uint64_t limit = server->settings.max_message[conn->role];
    if (conn->message_size > limit)
        return;
    buffer_append(&conn->incoming, piece.data, piece.size);
    encoding format = lws_frame_is_binary(conn->socket) ? ENCODING_PROTOBUF : ENCODING_JSON;
    if (conn->incoming.size > limit) {
        failure why;
        fail(&why, FAILURE_LIMIT, "the message is larger than the size limit of %s for %ss",
             size_in_words(limit).text, role_names[conn->role]);
        route_refuse(conn->route, buffer_span(&conn->incoming), format, &why);
        buffer_free(&conn->incoming);
        server->traffic_stats.large_messages++;
    } else if (complete) {
        route_submit(conn->route, conn->incoming, format);
        conn->incoming = (buffer){0};
    }
}

int connection_on_receive(connection *conn, span piece)
{
    if (conn->phase != CONNECTION_OPEN)
        return 0;
    conn->silent_rounds = 0;
    server_of(conn->socket)->traffic_stats.received_bytes += piece.size;
    bool complete = lws_is_final_fragment(conn->socket);
    uint64_t size = conn->message_size + piece.size;
    gather(conn, piece, complete);
    charge(conn, complete + size / BYTES_A_COMMAND - conn->message_size / BYTES_A_COMMAND);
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
        conn->outgoing = route_take(conn->route);
        conn->sent = 0;
    }
    return true;
}

/// Writes until the socket is full, the send queue is empty, or others should have a turn.
static bool write_frames(connection *conn)
{
    int writes = 0;
    do {
        if (!write_fragment(conn))
            return false;
    } while (conn->outgoing && ++writes < WRITES_A_TURN && !lws_send_pipe_choked(conn->socket));
    if (conn->outgoing || conn->phase == CONNECTION_DRAINING)
        lws_callback_on_writable(conn->socket);
    return true;
}

int connection_on_writable(connection *conn)
{
    if (!conn->socket || conn->phase > CONNECTION_DRAINING)
        return 0;
    if (conn->owes_ping) {
        conn->owes_ping = false;
        lws_callback_on_writable(conn->socket);
        // Not empty, since libwebsockets does not report an empty pong.
        return server_write(conn->socket, "?", 1, LWS_WRITE_PING) ? 0 : -1;
    }
    if (!conn->outgoing && route_is_open(conn->route))
        conn->outgoing = route_take(conn->route);
    if (conn->outgoing)
        return write_frames(conn) ? 0 : -1;
    // A close loses its reason if part of a write is still buffered, or if it starts in this
    // callback. So it waits for a call with nothing to write, and the roll call starts it.
    if (conn->phase == CONNECTION_DRAINING) {
        conn->phase = CONNECTION_DRAINED;
        uv_async_send(&server_of(conn->socket)->roll_call);
    }
    return 0;
}

static void close_with_reason(connection *conn)
{
    conn->phase = CONNECTION_CLOSING;
    set_close_reason(conn->socket, conn->farewell);
    lws_set_timeout(conn->socket, PENDING_TIMEOUT_CLOSE_SEND, LWS_TO_KILL_SYNC);
}

void connection_on_pong(connection *conn)
{
    conn->silent_rounds = 0;
}

void connection_check_pulse(connection *conn)
{
    if (conn->phase != CONNECTION_OPEN || conn->throttled) { // nothing is being read from it
        conn->silent_rounds = 0;
    } else if (++conn->silent_rounds > PULSE_ROUNDS && !conn->is_quiet) {
        // A quiet client is a script, which may not read for hours. If its machine has gone, the
        // pings go unacknowledged and TCP ends the connection.
        server_note_rejection(server_of(conn->socket), REJECT_SILENT, &conn->address);
        lws_set_timeout(conn->socket, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
    } else if (conn->silent_rounds > 1) {
        conn->owes_ping = true;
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

void connection_check_rate(connection *conn)
{
    if (!conn->throttled || conn->spent_until == 0)
        return;
    throttle(conn);
    if (!conn->throttled) // what it has already received is only taken up after an event
        lws_cancel_service(lws_get_context(conn->socket));
}

size_t connection_buffered(connection *conn)
{
    if (!route_is_open(conn->route))
        return 0;
    return conn->incoming.size + route_buffered(conn->route) +
           (conn->outgoing ? conn->outgoing->bytes.size : 0);
}

static void begin_closing(connection *conn, rejection cause, int seconds)
{
    server_note_rejection(server_of(conn->socket), cause, &conn->address);
    conn->phase = CONNECTION_DRAINING;
    conn->farewell = cause;
    lws_set_timeout(conn->socket, PENDING_TIMEOUT_USER_OK, seconds);
}

void connection_expel(connection *conn, rejection cause)
{
    if (conn->phase > CONNECTION_DRAINING || !route_is_open(conn->route))
        return;
    begin_closing(conn, cause, EXPEL_SECONDS);
    connection_leave_world(conn);
    throttle(conn);
    lws_callback_on_writable(conn->socket);
    lws_cancel_service(lws_get_context(conn->socket)); // timeouts start after an event too
}

void connection_attend(connection *conn)
{
    static const rejection farewells[] = {
        [SEND_QUEUE_OPEN] = REJECT_STOPPING,
        [SEND_QUEUE_OVERFLOWED] = REJECT_SLOW_READER,
        [SEND_QUEUE_WORLD_DELETED] = REJECT_WORLD_DELETED,
        [SEND_QUEUE_WORLD_MOVED] = REJECT_WORLD_MOVED,
        [SEND_QUEUE_NO_WORLD] = REJECT_NO_WORLD,
        [SEND_QUEUE_UNREACHABLE] = REJECT_UNREACHABLE,
        [SEND_QUEUE_NO_ROOM] = REJECT_BUFFERS,
    };
    if (conn->phase == CONNECTION_DRAINED) {
        close_with_reason(conn);
        return;
    }
    if (conn->phase != CONNECTION_OPEN)
        return;
    bool stopping = server_of(conn->socket)->stopping;
    send_queue_state state = route_mailbox(conn->route)->state;
    if (stopping || state != SEND_QUEUE_OPEN)
        begin_closing(conn, farewells[state], DRAIN_SECONDS);
    // What was received while it was throttled is only taken up after an event of the loop's.
    bool is_routine = conn->phase == CONNECTION_OPEN && !conn->throttled;
    throttle(conn);
    if (is_routine && !conn->throttled)
        write_soon(conn->socket);
    else
        lws_callback_on_writable(conn->socket);
}
