/// Who may come in, and as what: the store's tokens, the issuer's, and the rule for the rest.
#ifndef SERVER_STORE_KEYRING_H
#define SERVER_STORE_KEYRING_H

#include "store/issuer.h"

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
    AUTH_TOKEN_EXPIRED,
} auth_result;

typedef struct grant {
    msg_Role role;
    char world[MAX_WORLD_NAME_BYTES + 1]; ///< empty for all
    char seat[MAX_SEAT_NAME_BYTES + 1];   ///< empty for any
    token_id token;                       ///< empty for none, or one that is shared
    int64_t expires;                      ///< as in a token
} grant;

/// Set the first four, zero the rest, and call keyring_load.
typedef struct keyring {
    token_store *store;   ///< may be NULL; the keyring closes it
    token_issuer *issuer; ///< the keyring frees it
    msg_Role anonymous;   ///< for those without a token
    bool trusts_local;    ///< which makes them admins, until the store has had a token

    token_list stored; ///< by digest
    uint64_t revision; ///< grows when an authentication may have changed
    uint32_t failed_reads;
} keyring;

bool keyring_load(keyring *ring, failure *why);

void keyring_free(keyring *ring);

/// Takes up what has changed in the store. While that cannot be read, what it last had holds.
void keyring_refresh(keyring *ring);

/// Fills in the grant only if it is granted.
auth_result keyring_authenticate(const keyring *ring, const credential *shown, grant *granted);

#endif
