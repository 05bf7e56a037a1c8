/// The links that `--share` prints: one for each role, good until the daemon stops.
#ifndef SERVER_CLI_INVITATIONS_H
#define SERVER_CLI_INVITATIONS_H

#include "access/keyring.h"
#include "net/settings.h"

typedef struct invitations {
    token_secret secrets[msg_Role_ADMIN + 1];
} invitations;

bool invitations_make(invitations *made, keyring *keys, failure *why);

/// Without TLS, the admin's link must not cross the network. This has the daemon listen on loopback
/// too, if it would not.
void invitations_plan_loopback(net_settings *net);

void invitations_print(const invitations *made, const char *scheme, const net_settings *net);

#endif
