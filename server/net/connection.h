/// One WebSocket: carries messages to a world, and the messages in a send queue to the client.
#ifndef SERVER_NET_CONNECTION_H
#define SERVER_NET_CONNECTION_H

#include "net/handshake.h"

enum {
    HEARTBEAT_ROUNDS = 4, ///< in the peer timeout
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
    route route;        ///< leads nowhere once it has been evicted, too
    ip_address address;
    credential credentials;
    msg_Role role;
    int64_t expires; ///< as its token does
    bool is_quiet;
    connection_phase phase;
    rejection close_reason; ///< why it is being closed
    buffer incoming;
    uint64_t message_size; ///< so far, with what was discarded for passing the limit
    rate_limiter command_rate;
    bool throttled;
    uint32_t silent_rounds; ///< of connection_heartbeat, since it last sent anything
    bool is_ping_due;
    message_buffer *outgoing;
    size_t sent; ///< of `outgoing`
} connection;

/// These return what libwebsockets expects of the callback: -1 to close.
int connection_on_open(connection *conn, struct lws *socket);
int connection_on_receive(connection *conn, span fragment);
int connection_on_writable(connection *conn);

void connection_on_close(connection *conn);

/// For a client that is about to be closed.
void connection_leave_world(connection *conn);

void connection_on_pong(connection *conn);

/// Pings a client that has been silent for a round, and frees the connection of one that has been
/// silent for more than HEARTBEAT_ROUNDS.
void connection_heartbeat(connection *conn);

/// Evicts the clients whose tokens were revoked or have expired, and those that hold the most if
/// memory is short, and resumes reading from those that were too fast. Call it several times a
/// second.
void connections_enforce_limits(net_server *server);

/// Acts on a change in the send queue, and on the daemon's stopping. It may free the connection.
void connection_update(connection *conn);

#endif
