/// The daemon: the socket loop, the worlds' threads, and their life from start to signal.
#ifndef SERVER_NET_DAEMON_H
#define SERVER_NET_DAEMON_H

#include "net/route.h"
#include "room/room.h"
#include "store/keyring.h"

typedef struct daemon_plan {
    net_settings net;
    room_settings worlds;
    const char *store_name; ///< for messages, or NULL
    keyring *keys;
    /// Called with the ports filled in, once clients can connect.
    void (*on_ready)(void *context, const net_settings *net);
    void *context;
    uint32_t parent; ///< the process with whose end it stops, or 0
    router *router;  ///< to other nodes' worlds, or NULL
} daemon_plan;

/// Takes over the world and serves it as "default", unless the store has that, until SIGINT,
/// SIGTERM or the end of its parent.
bool daemon_serve(const daemon_plan *plan, room_def first, failure *why);

#endif
