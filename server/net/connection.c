#include "net/connection.h"

#include <poll.h>

#include "net/handshake.h"

enum {
    DRAIN_SECONDS = 60, ///< for a client that is being closed to read the reason
    WRITES_A_TURN = 64,
    CLOSE_WORLD_DELETED = 4404,
};

typedef struct farewell {
    int code;
    char reason[64];
} farewell;

static const farewell farewells[] = {
    [MAILBOX_OPEN] = {LWS_CLOSE_STATUS_GOINGAWAY, "the server is shutting down"},
    [MAILBOX_OVERFLOWED] = {LWS_CLOSE_STATUS_POLICY_VIOLATION,
                            "too slow: the queue of unread messages passed its limit"},
    [MAILBOX_WORLD_DELETED] = {CLOSE_WORLD_DELETED, "the world was deleted"},
};

static void set_close_reason(struct lws *socket, mailbox_state cause)
{
    farewell chosen = farewells[cause];
    lws_close_reason(socket, (enum lws_close_status)chosen.code, (unsigned char *)chosen.reason,
                     strlen(chosen.reason));
}

int connection_on_open(connection *client, struct lws *socket)
{
    hub *shared = hub_of(socket);
    socket_request wanted;
    client->socket = socket;
    if (!shared->stopping && !handshake_read_upgrade(socket, &wanted).status)
        client->guest = directory_join(shared->worlds, wanted.world, &wanted.hello, &shared->bell);
    if (!client->guest) { // the request was accepted a moment ago
        set_close_reason(socket, shared->stopping ? MAILBOX_OPEN : MAILBOX_WORLD_DELETED);
        return -1;
    }
    TAILQ_INSERT_TAIL(&shared->connections, client, link);
    return 0;
}

void connection_on_close(connection *client)
{
    if (!client->guest)
        return;
    hub *shared = hub_of(client->socket);
    TAILQ_REMOVE(&shared->connections, client, link);
    guest_leave(client->guest);
    buffer_free(&client->incoming);
    frame_release(client->outgoing);
    *client = (connection){0};
    if (shared->stopping)
        uv_async_send(&shared->bell);
}

/// A client that sends faster than its world can answer is slowed down by TCP.
static void throttle(connection *client)
{
    bool busy = client->phase == CONNECTION_OPEN && guest_is_busy(client->guest);
    if (busy != client->throttled)
        lws_rx_flow_control(client->socket, LWS_RXFLOW_REASON_APPLIES |
                                                LWS_RXFLOW_REASON_USER_BOOL |
                                                LWS_RXFLOW_REASON_FLAG_PROCESS_NOW |
                                                (busy ? 0 : LWS_RXFLOW_REASON_APPLIES_ENABLE_BIT));
    client->throttled = busy;
}

int connection_on_receive(connection *client, span piece)
{
    client->silent_rounds = 0;
    bool complete = lws_is_final_fragment(client->socket);
    if (client->discarding || client->phase != CONNECTION_OPEN) {
        client->discarding = !complete;
        return 0;
    }
    buffer_append(&client->incoming, piece.data, piece.size);
    if (!complete && client->incoming.size <= MAX_MESSAGE_SIZE)
        return 0;
    client->discarding = !complete;
    encoding format = lws_frame_is_binary(client->socket) ? ENCODING_PROTOBUF : ENCODING_JSON;
    guest_submit(client->guest, client->incoming, format);
    client->incoming = (buffer){0};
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
        client->outgoing = mailbox_take(&client->guest->mailbox);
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
    if (!client->guest || client->phase > CONNECTION_DRAINING)
        return 0;
    if (client->owes_ping) {
        client->owes_ping = false;
        lws_callback_on_writable(client->socket);
        // Not empty, since libwebsockets does not report an empty pong.
        return hub_write(client->socket, "?", 1, LWS_WRITE_PING) ? 0 : -1;
    }
    if (!client->outgoing)
        client->outgoing = mailbox_take(&client->guest->mailbox);
    if (client->outgoing)
        return write_frames(client) ? 0 : -1;
    // A close loses its reason if part of a write is still buffered, or if it starts in this
    // callback. So it waits for a call with nothing to write, and the bell's callback starts it.
    if (client->phase == CONNECTION_DRAINING) {
        client->phase = CONNECTION_DRAINED;
        uv_async_send(&hub_of(client->socket)->bell);
    }
    return 0;
}

static void close_with_reason(connection *client)
{
    client->phase = CONNECTION_CLOSING;
    set_close_reason(client->socket, client->guest->mailbox.state);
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
    } else if (++client->silent_rounds > PULSE_ROUNDS && !client->guest->quiet) {
        // A quiet client is a script, which may not read for hours. If its machine has gone, the
        // pings go unacknowledged and TCP ends the connection.
        lws_set_timeout(client->socket, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
    } else if (client->silent_rounds > 1) {
        client->owes_ping = true;
        lws_callback_on_writable(client->socket);
    }
}

/// Has libwebsockets call WRITEABLE now if the socket has room. Waiting for the loop to say so
/// takes changes to the epoll set that cost as much as the write. It may free the connection.
static void write_if_there_is_room(struct lws *socket)
{
    // It reads too: asking for the callback made libuv forget the socket's events of this round.
    struct lws_pollfd ready = {lws_get_socket_fd(socket), POLLIN | POLLOUT, 0};
    if (poll(&ready, 1, 0) == 1 && (ready.revents & ~POLLIN) == POLLOUT)
        lws_service_fd(lws_get_context(socket), &ready);
}

void connection_attend(connection *client)
{
    if (client->phase == CONNECTION_DRAINED) {
        close_with_reason(client);
        return;
    }
    if (client->phase != CONNECTION_OPEN)
        return;
    mailbox *box = &client->guest->mailbox;
    bool stopping = hub_of(client->socket)->stopping;
    if (!mailbox_take_news(box) && !stopping)
        return;
    if (stopping || box->state != MAILBOX_OPEN) {
        client->phase = CONNECTION_DRAINING;
        lws_set_timeout(client->socket, PENDING_TIMEOUT_USER_OK, DRAIN_SECONDS);
    }
    // What was received while it was throttled is only taken up after an event of the loop's.
    bool is_routine = client->phase == CONNECTION_OPEN && !client->throttled;
    throttle(client);
    lws_callback_on_writable(client->socket);
    if (is_routine && !client->throttled)
        write_if_there_is_room(client->socket);
}
