/// Tokens: a random secret that its holder keeps, and what the daemon knows of it.
#ifndef SERVER_STORE_TOKEN_H
#define SERVER_STORE_TOKEN_H

#include "room/state.h"

#define TOKEN_PREFIX "rw_"

enum {
    TOKEN_RANDOM_BYTES = 20,
    TOKEN_ID_DIGITS = 12,
    MAX_TOKEN_LABEL_BYTES = 128,
};

typedef struct token_secret {
    char text[sizeof TOKEN_PREFIX + TOKEN_RANDOM_BYTES + TOKEN_RANDOM_BYTES];
} token_secret;

/// SHA-256. A secret has too many random bits to be guessed, so it needs no salt and no slow hash.
typedef struct token_digest {
    unsigned char bytes[32];
} token_digest;

/// The start of the digest. It names a token in lists and logs, and opens nothing.
typedef struct token_id {
    char text[TOKEN_ID_DIGITS + 1];
} token_id;

typedef struct token {
    token_digest digest;
    msg_Role role;
    char world[MAX_WORLD_NAME_BYTES + 1]; ///< empty for all
    char label[MAX_TOKEN_LABEL_BYTES + 1];
    int64_t created; ///< in seconds since 1970
    int64_t revoked; ///< too, or 0
} token;

/// Makes a secret, and gives the token its digest and the time.
bool token_mint(token *minted, token_secret *secret, failure *why);

token_digest token_digest_of(span secret);

token_id token_id_of(const token_digest *digest);

#endif
