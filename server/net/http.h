/// Plain HTTP: the viewer's files, and refusals. Every response closes its connection.
#ifndef SERVER_NET_HTTP_H
#define SERVER_NET_HTTP_H

#include "net/handshake.h"

typedef struct download {
    span rest;
} download;

/// These return what libwebsockets expects of the callback: -1 to close.
int http_on_request(struct lws *socket, download *state, const char *path);
int http_on_writable(struct lws *socket, download *state);
int http_on_upgrade(struct lws *socket, const char *protocol);

#endif
