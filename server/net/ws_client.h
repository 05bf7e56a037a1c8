/// The other end of the socket, for the command line.
#ifndef SERVER_NET_WS_CLIENT_H
#define SERVER_NET_WS_CLIENT_H

#include "base/failure.h"
#include "messages.h"
#include "net/address.h"

typedef struct ws_call {
    url address;
    const char *world;       ///< NULL for the default, or the token's
    const char *name;        ///< may be NULL
    const char *token;       ///< may be NULL
    const char *authorities; ///< a file of certificates to trust instead of the system's, or NULL
    bool quiet;
    const msg_ClientMessage *command; ///< sent at once
    /// Returns whether to stay for more.
    bool (*on_message)(void *context, const msg_ServerMessage *message);
    void *context;
} ws_call;

/// Runs until `on_message` has had enough. Fails if it cannot connect, or the server closes first.
bool ws_client_run(const ws_call *call, failure *why);

#endif
