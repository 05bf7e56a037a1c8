/// The headers of a request that libwebsockets has parsed.
#ifndef SERVER_NET_HEADERS_H
#define SERVER_NET_HEADERS_H

#include <libwebsockets.h>
#include <stdbool.h>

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

#endif
