/// The query of a request's address, which is read whole or refused.
#ifndef SERVER_NET_QUERY_H
#define SERVER_NET_QUERY_H

#include "net/handshake.h"

/// Objects if libwebsockets has lost the end of the request's address.
rejection query_check_whole(struct lws *socket);

/// Fills in what the query of a request for a WebSocket asks for.
rejection query_read(struct lws *socket, socket_request *wanted);

#endif
