/// Reads an HTTP request's headers, and decides whether it may come in.
#ifndef SERVER_NET_HANDSHAKE_H
#define SERVER_NET_HANDSHAKE_H

#include "net/hub.h"

/// A status of 0 lets the request in.
typedef struct refusal {
    unsigned status;
    const char *explanation;
} refusal;

typedef struct socket_request {
    char world[MAX_WORLD_NAME_BYTES + 1];
    introduction hello;
} socket_request;

refusal handshake_check_host(struct lws *socket);

/// Checks the Host, Origin, path and query of a request for a WebSocket.
refusal handshake_read_upgrade(struct lws *socket, socket_request *wanted);

#endif
