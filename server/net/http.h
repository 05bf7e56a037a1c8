/// Plain HTTP: the viewer's files, health, metrics and refusals. Every response closes its socket.
#ifndef SERVER_NET_HTTP_H
#define SERVER_NET_HTTP_H

#include <libwebsockets.h>

/// These return what libwebsockets expects of the callback: -1 to close.
int http_on_request(struct lws *socket, const char *path);
int http_on_writable(struct lws *socket);
int http_on_upgrade(struct lws *socket, char *protocol);

#endif
