/// The daemon's figures in Prometheus's text format. No label comes from a client, so their number
/// is fixed and they give no names away.
#ifndef SERVER_NET_METRICS_H
#define SERVER_NET_METRICS_H

#include "net/server.h"

#define METRICS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

void metrics_write(net_server *server, buffer *out);

#endif
