/// The checks that go over all sockets, ten times a second: time, tokens, rates and memory.
#ifndef SERVER_NET_SWEEP_H
#define SERVER_NET_SWEEP_H

#include "net/server.h"

enum {
    SWEEP_MS = 100,
};

/// `judged` is the keyring's revision that the clients were last held against.
void sweep(net_server *server, uint64_t *judged);

#endif
