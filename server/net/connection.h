/// One WebSocket: carries messages to a world, and the frames in a mailbox to the client.
#ifndef SERVER_NET_CONNECTION_H
#define SERVER_NET_CONNECTION_H

#include "net/hub.h"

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
    struct lws *socket;
    guest *guest; ///< NULL unless the handshake was completed
    connection_phase phase;
    buffer incoming;
    bool discarding; ///< the rest of a message that is too large
    bool throttled;
    uint32_t silent_rounds; ///< of connection_check_pulse, since it last sent anything
    bool owes_ping;
    frame *outgoing;
    size_t sent; ///< of `outgoing`
} connection;

/// These return what libwebsockets expects of the callback: -1 to close.
int connection_on_open(connection *client, struct lws *socket);
int connection_on_receive(connection *client, span piece);
int connection_on_writable(connection *client);

void connection_on_close(connection *client);

void connection_on_pong(connection *client);

/// Pings a client that has been silent for a round, and frees the connection of one that has been
/// silent for more than PULSE_ROUNDS.
void connection_check_pulse(connection *client);

/// Acts on news in the mailbox, and on the daemon's stopping. It may free the connection.
void connection_attend(connection *client);

#endif
