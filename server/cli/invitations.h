/// The links that `--share` prints: one for each role, good until the daemon stops.
#ifndef SERVER_CLI_INVITATIONS_H
#define SERVER_CLI_INVITATIONS_H

#include "access/keyring.h"
#include "net/address.h"

typedef struct invitations {
    token_secret secrets[msg_Role_ADMIN + 1];
} invitations;

bool invitations_make(invitations *made, keyring *keys, failure *why);

void invitations_print(const invitations *made, const char *scheme, authority listening);

#endif
