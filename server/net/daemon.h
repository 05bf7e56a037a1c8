/// The daemon: the socket loop, the worlds' threads, and their life from start to signal.
#ifndef SERVER_NET_DAEMON_H
#define SERVER_NET_DAEMON_H

#include "host/stage.h"
#include "net/address.h"

/// Takes over the world and serves it as "default" until SIGINT or SIGTERM. Calls `on_ready`, with
/// the port filled in, once clients can connect.
bool daemon_serve(production taken, authority address, void (*on_ready)(const authority *),
                  failure *why);

#endif
