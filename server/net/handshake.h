/// Reads an HTTP request's headers and query, and decides whether it may come in.
#ifndef SERVER_NET_HANDSHAKE_H
#define SERVER_NET_HANDSHAKE_H

#include "net/server.h"

/// A client that offers it is told of a refusal by a close code, since a browser sees no status.
#define SUBPROTOCOL "rotorwire"

typedef struct socket_request {
    char world[MAX_WORLD_NAME_BYTES + 1];
    client_hello hello;
    msg_Role most; ///< the highest role that it wants
    credential credentials;
    token_id token;     ///< as in a grant
    ip_address address; ///< of the client, also behind a trusted proxy
} socket_request;

typedef struct header {
    char text[512];
} header;

/// A header that is missing or too long is "", which no check accepts.
static inline header read_header(struct lws *socket, enum lws_token_indexes name)
{
    header value;
    if (lws_hdr_copy(socket, value.text, sizeof value.text, name) <= 0)
        value.text[0] = '\0';
    return value;
}

static inline bool has_header(struct lws *socket, enum lws_token_indexes name)
{
    return lws_hdr_total_length(socket, name) > 0;
}

/// Rejects a request if libwebsockets has lost the end of its address.
rejection handshake_check_request_line(struct lws *socket);

/// Whether the query has the key with which any page may show the viewer in a frame. A notebook's
/// origin is not known to its kernel, so a list of origins would not do.
bool handshake_has_frame_key(struct lws *socket);

/// The peer's address, or the one that it forwards for if it is a trusted proxy.
ip_address handshake_client_address(struct lws *socket, ip_address peer);

rejection handshake_check_host(struct lws *socket);

rejection handshake_check_metrics_reader(struct lws *socket);

/// Checks the Host, Origin, path, query and token of a request for a WebSocket, and the limits on
/// connections.
rejection handshake_read_upgrade(struct lws *socket, ip_address peer, socket_request *wanted);

/// Counts and logs the refusal of a request, with its Host or Origin if that was the cause.
void handshake_note_rejection(struct lws *socket, rejection cause, const ip_address *address);

bool handshake_offers_subprotocol(struct lws *socket);

#endif
