/// The daemon: the socket loop, the worlds' threads, and their life from start to signal.
#ifndef SERVER_NET_DAEMON_H
#define SERVER_NET_DAEMON_H

#include "host/stage.h"
#include "net/address.h"

enum {
    DEFAULT_PEER_TIMEOUT = 60,
    MAX_PEER_TIMEOUT = 86400,
};

/// Takes over the world and serves it as "default" until SIGINT or SIGTERM. Calls `on_ready`, with
/// the port filled in, once clients can connect. A client that is silent for `peer_timeout`
/// seconds, in spite of pings, is dropped, unless that is 0.
bool daemon_serve(production taken, authority address, uint32_t peer_timeout,
                  void (*on_ready)(const authority *), failure *why);

#endif
