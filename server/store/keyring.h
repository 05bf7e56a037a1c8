/// Who may come in, and as what: the store's tokens, the invitations, and the rule for the rest.
#ifndef SERVER_STORE_KEYRING_H
#define SERVER_STORE_KEYRING_H

#include "store/token.h"

/// What a client has shown.
typedef struct credential {
    bool has_token;
    token_digest digest;
    bool is_local; ///< nothing says that it came from beyond this machine
} credential;

typedef enum auth_result {
    AUTH_GRANTED,
    AUTH_TOKEN_NEEDED,
    AUTH_TOKEN_UNKNOWN,
    AUTH_TOKEN_REVOKED,
} auth_result;

typedef struct grant {
    msg_Role role;
    char world[MAX_WORLD_NAME_BYTES + 1]; ///< empty for all
    token_id token;                       ///< empty unless it is in the store
} grant;

/// Set the first three, zero the rest, and call keyring_load.
typedef struct keyring {
    token_store *store; ///< may be NULL; the keyring closes it
    msg_Role anonymous; ///< for those without a token
    bool trusts_local;  ///< which makes them admins, until the store has had a token

    token_list stored; ///< by digest
    token invitations[msg_Role_ADMIN + 1];
    uint64_t revision; ///< grows when an authentication may have changed
    uint32_t failed_reads;
} keyring;

bool keyring_load(keyring *ring, failure *why);

void keyring_free(keyring *ring);

/// Makes the role's one token that is kept in memory alone.
bool keyring_invite(keyring *ring, msg_Role role, token_secret *secret, failure *why);

/// Takes up what has changed in the store. While that cannot be read, what it last had holds.
void keyring_refresh(keyring *ring);

/// Fills in the grant only if it is granted.
auth_result keyring_authenticate(const keyring *ring, const credential *shown, grant *granted);

#endif
