/// The daemon's metrics in Prometheus's text format. No label comes from a client, so their number
/// is fixed and they give no names away.
#ifndef SERVER_NET_PROMETHEUS_H
#define SERVER_NET_PROMETHEUS_H

#include "net/server.h"

#define PROMETHEUS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

void prometheus_write(net_server *server, buffer *out);

/// These are for a router's metrics.
void prometheus_gauge(buffer *out, const char *name, uint64_t value, const char *help);
void prometheus_counter(buffer *out, const char *name, uint64_t value, const char *help);

#endif
