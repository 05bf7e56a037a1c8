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

static void set_close_reason(struct lws *socket, objection cause)
{
    const objection_wording *told = &objections[cause];
    lws_close_reason(socket, (enum lws_close_status)told->close_code, (unsigned char *)told->reason,
                     strlen(told->reason));
}

int connection_on_open(connection *client, struct lws *socket)
{
    hub *shared = hub_of(socket);
    caller *asking = caller_of(socket);
    const socket_request *wanted = &asking->wanted;
    route found = asking->verdict ? (route){0}
                                  : route_open(shared->worlds, shared->gateway, wanted->world,
                                               &wanted->hello, (summons){&shared->bell, client});
    if (!route_is_open(found)) {
        objection cause = asking->verdict ? asking->verdict : OBJECTION_WORLD_DELETED;
        hub_note(shared, cause, &wanted->address);
        set_close_reason(socket, cause);
        client->phase = CONNECTION_CLOSING;
        return -1;
    }
    *client = (connection){.socket = socket,
                           .route = found,
                           .address = wanted->address,
                           .shown = wanted->shown,
                           .role = wanted->hello.rights.role,
                           .is_quiet = wanted->hello.quiet};
    lobby_leave(shared, asking);
    TAILQ_INSERT_TAIL(&shared->connections, client, link);
    census_add(&shared->clients, &client->address);
    shared->traffic.connections++;
    log_info(wanted->world, "%s joined as %s%s%s", ip_format(&client->address).text,
             role_names[client->role], wanted->token.text[0] ? ", with token " : "",
             wanted->token.text);
    return 0;
}

void connection_leave_world(connection *client)
{
    route_leave(&client->route);
    buffer_free(&client->incoming);
    frame_release(client->outgoing);
    client->outgoing = NULL;
    if (client->phase == CONNECTION_OPEN)
        client->phase = CONNECTION_CLOSING;
}

void connection_on_close(connection *client)
{
    if (!client->socket)
        return;
    hub *shared = hub_of(client->socket);
    TAILQ_REMOVE(&shared->connections, client, link);
    census_remove(&shared->clients, &client->address);
    log_debug(NULL, "%s left", ip_format(&client->address).text);
    connection_leave_world(client);
    *client = (connection){.phase = CONNECTION_CLOSING};
    if (shared->stopping)
        uv_async_send(&shared->roll_call);
}

static bool is_too_fast(const connection *client)
{
    return client->spent_until > 0 && client->spent_until > uv_hrtime() + BURST;
}

/// A client that sends faster than it may, or than its world can answer, is slowed down by TCP.
static void throttle(connection *client)
{
    bool busy =
        client->phase == CONNECTION_OPEN && (route_is_busy(client->route) || is_too_fast(client));
    if (busy != client->throttled)
        lws_rx_flow_control(client->socket, LWS_RXFLOW_REASON_APPLIES |
                                                LWS_RXFLOW_REASON_USER_BOOL |
                                                LWS_RXFLOW_REASON_FLAG_PROCESS_NOW |
                                                (busy ? 0 : LWS_RXFLOW_REASON_APPLIES_ENABLE_BIT));
    client->throttled = busy;
}

static void charge(connection *client, uint64_t commands)
{
    hub *shared = hub_of(client->socket);
    uint32_t rate = shared->settings.command_rate;
    if (client->role == msg_Role_ADMIN || rate == 0 || commands == 0)
        return;
    uint64_t now = uv_hrtime();
    uint64_t start = client->spent_until > now ? client->spent_until : now;
    client->spent_until = start + commands * (SECOND / rate);
    shared->traffic.slowdowns += start <= now + BURST && client->spent_until > now + BURST;
}

/// Hands a message to the world once it is whole, or its start once it has passed the limit.
static void gather(connection *client, span piece, bool complete)
{
    hub *shared = hub_of(client->socket);
    uint64_t limit = shared->settings.max_message[client->role];
    if (client->message_size > limit)
        return;
    buffer_append(&client->incoming, piece.data, piece.size);
    encoding format = lws_frame_is_binary(client->socket) ? ENCODING_PROTOBUF : ENCODING_JSON;
    if (client->incoming.size > limit) {
        failure why;
        fail(&why, FAILURE_LIMIT, "the message is larger than the size limit of %s for %ss",
             size_in_words(limit).text, role_names[client->role]);
        route_refuse(client->route, buffer_span(&client->incoming), format, &why);
        buffer_free(&client->incoming);
        shared->traffic.large_messages++;
    } else if (complete) {
        route_submit(client->route, client->incoming, format);
        client->incoming = (buffer){0};
    }
}

int connection_on_receive(connection *client, span piece)
{
    if (client->phase != CONNECTION_OPEN)
        return 0;
    client->silent_rounds = 0;
    hub_of(client->socket)->traffic.received_bytes += piece.size;
    bool complete = lws_is_final_fragment(client->socket);
    uint64_t size = client->message_size + piece.size;
    gather(client, piece, complete);
    charge(client, complete + size / BYTES_A_COMMAND - client->message_size / BYTES_A_COMMAND);
    client->message_size = complete ? 0 : size;
    throttle(client);
    return 0;
}

static bool write_fragment(connection *client)
{
    const frame *message = client->outgoing;
    size_t rest = message->bytes.size - client->sent;
    size_t size = rest < WRITE_SIZE ? rest : WRITE_SIZE;
    int kind = message->encoding == ENCODING_JSON ? LWS_WRITE_TEXT : LWS_WRITE_BINARY;
    if (!hub_write(client->socket, message->bytes.data + client->sent, size,
                   lws_write_ws_flags(kind, client->sent == 0, size == rest)))
        return false;
    client->sent += size;
    if (size == rest) {
        frame_release(client->outgoing);
        client->outgoing = route_take(client->route);
        client->sent = 0;
    }
    return true;
}

/// Writes until the socket is full, the mailbox is empty, or others should have a turn.
static bool write_frames(connection *client)
{
    int writes = 0;
    do {
        if (!write_fragment(client))
            return false;
    } while (client->outgoing && ++writes < WRITES_A_TURN && !lws_send_pipe_choked(client->socket));
    if (client->outgoing || client->phase == CONNECTION_DRAINING)
        lws_callback_on_writable(client->socket);
    return true;
}

int connection_on_writable(connection *client)
{
    if (!client->socket || client->phase > CONNECTION_DRAINING)
        return 0;
    if (client->owes_ping) {
        client->owes_ping = false;
        lws_callback_on_writable(client->socket);
        // Not empty, since libwebsockets does not report an empty pong.
        return hub_write(client->socket, "?", 1, LWS_WRITE_PING) ? 0 : -1;
    }
    if (!client->outgoing && route_is_open(client->route))
        client->outgoing = route_take(client->route);
    if (client->outgoing)
        return write_frames(client) ? 0 : -1;
    // A close loses its reason if part of a write is still buffered, or if it starts in this
    // callback. So it waits for a call with nothing to write, and the roll call starts it.
    if (client->phase == CONNECTION_DRAINING) {
        client->phase = CONNECTION_DRAINED;
        uv_async_send(&hub_of(client->socket)->roll_call);
    }
    return 0;
}

static void close_with_reason(connection *client)
{
    client->phase = CONNECTION_CLOSING;
    set_close_reason(client->socket, client->farewell);
    lws_set_timeout(client->socket, PENDING_TIMEOUT_CLOSE_SEND, LWS_TO_KILL_SYNC);
}

void connection_on_pong(connection *client)
{
    client->silent_rounds = 0;
}

void connection_check_pulse(connection *client)
{
    if (client->phase != CONNECTION_OPEN || client->throttled) { // nothing is being read from it
        client->silent_rounds = 0;
    } else if (++client->silent_rounds > PULSE_ROUNDS && !client->is_quiet) {
        // A quiet client is a script, which may not read for hours. If its machine has gone, the
        // pings go unacknowledged and TCP ends the connection.
        hub_note(hub_of(client->socket), OBJECTION_SILENT, &client->address);
        lws_set_timeout(client->socket, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
    } else if (client->silent_rounds > 1) {
        client->owes_ping = true;
        lws_callback_on_writable(client->socket);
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

void connection_check_rate(connection *client)
{
    if (!client->throttled || client->spent_until == 0)
        return;
    throttle(client);
    if (!client->throttled) // what it has already received is only taken up after an event
        lws_cancel_service(lws_get_context(client->socket));
}

size_t connection_buffered(connection *client)
{
    if (!route_is_open(client->route))
        return 0;
    return client->incoming.size + route_buffered(client->route) +
           (client->outgoing ? client->outgoing->bytes.size : 0);
}

static void begin_closing(connection *client, objection cause, int seconds)
{
    hub_note(hub_of(client->socket), cause, &client->address);
    client->phase = CONNECTION_DRAINING;
    client->farewell = cause;
    lws_set_timeout(client->socket, PENDING_TIMEOUT_USER_OK, seconds);
}

void connection_expel(connection *client, objection cause)
{
    if (client->phase > CONNECTION_DRAINING || !route_is_open(client->route))
        return;
    begin_closing(client, cause, EXPEL_SECONDS);
    connection_leave_world(client);
    throttle(client);
    lws_callback_on_writable(client->socket);
    lws_cancel_service(lws_get_context(client->socket)); // timeouts start after an event too
}

void connection_attend(connection *client)
{
    static const objection farewells[] = {
        [MAILBOX_OPEN] = OBJECTION_STOPPING,
        [MAILBOX_OVERFLOWED] = OBJECTION_SLOW_READER,
        [MAILBOX_WORLD_DELETED] = OBJECTION_WORLD_DELETED,
        [MAILBOX_WORLD_MOVED] = OBJECTION_WORLD_MOVED,
        [MAILBOX_NO_WORLD] = OBJECTION_NO_WORLD,
        [MAILBOX_UNREACHABLE] = OBJECTION_UNREACHABLE,
        [MAILBOX_NO_ROOM] = OBJECTION_BUFFERS,
    };
    if (client->phase == CONNECTION_DRAINED) {
        close_with_reason(client);
        return;
    }
    if (client->phase != CONNECTION_OPEN)
        return;
    bool stopping = hub_of(client->socket)->stopping;
    mailbox_state state = route_mailbox(client->route)->state;
    if (stopping || state != MAILBOX_OPEN)
        begin_closing(client, farewells[state], DRAIN_SECONDS);
    // What was received while it was throttled is only taken up after an event of the loop's.
    bool is_routine = client->phase == CONNECTION_OPEN && !client->throttled;
    throttle(client);
    if (is_routine && !client->throttled)
        write_soon(client->socket);
    else
        lws_callback_on_writable(client->socket);
}
