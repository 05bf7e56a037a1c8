/// One WebSocket: carries messages to a world, and the frames in a send queue to the client.
#ifndef SERVER_NET_CONNECTION_H
#define SERVER_NET_CONNECTION_H

#include "net/handshake.h"
#include "net/route.h"

enum {
    PULSE_ROUNDS = 4,
};

typedef enum connection_phase {
    CONNECTION_OPEN,
    CONNECTION_DRAINING, ///< to be closed, once the socket has room to say why
    CONNECTION_DRAINED,
    CONNECTION_CLOSING,
} connection_phase;

/// libwebsockets allocates it, zeroed.
typedef struct connection {
    TAILQ_ENTRY(connection) link;
    struct lws *socket; ///< NULL unless it was let in
    route route;        ///< leads nowhere once it has been expelled, too
    ip_address address;
    credential shown;
    msg_Role role;
    bool is_quiet;
    connection_phase phase;
    rejection farewell; ///< why it is being closed
    buffer incoming;
    uint64_t message_size; ///< so far, with what was discarded for passing the limit
    uint64_t spent_until;  ///< how far ahead its messages have used up the command rate
    bool throttled;
    uint32_t silent_rounds; ///< of connection_check_pulse, since it last sent anything
    bool owes_ping;
    message_buffer *outgoing;
    size_t sent; ///< of `outgoing`
} connection;

/// These return what libwebsockets expects of the callback: -1 to close.
int connection_on_open(connection *conn, struct lws *socket);
int connection_on_receive(connection *conn, span piece);
int connection_on_writable(connection *conn);

void connection_on_close(connection *conn);

/// For a client that is about to be closed.
void connection_leave_world(connection *conn);

void connection_on_pong(connection *conn);

/// Pings a client that has been silent for a round, and frees the connection of one that has been
/// silent for more than PULSE_ROUNDS.
void connection_check_pulse(connection *conn);

/// Takes up reading from a client that was too fast, if it has waited long enough.
void connection_check_rate(connection *conn);

/// The bytes of its messages, in both directions, that wait in memory.
size_t connection_buffered(connection *conn);

/// Takes the client out of its world at once, sends it nothing more, and closes it with the reason.
void connection_expel(connection *conn, rejection cause);

/// Acts on news in the send queue, and on the daemon's stopping. It may free the connection.
void connection_attend(connection *conn);

#endif
