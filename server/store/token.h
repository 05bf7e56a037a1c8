/// Tokens: a random secret that its holder keeps, what the daemon knows of it, and where.
#ifndef SERVER_STORE_TOKEN_H
#define SERVER_STORE_TOKEN_H

#include "base/failure.h"
#include "proto/message.h"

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
    char seat[MAX_SEAT_NAME_BYTES + 1];   ///< empty for any
    bool is_shared;                       ///< so its id is nobody's identity
    char label[MAX_TOKEN_LABEL_BYTES + 1];
    int64_t created; ///< in seconds since 1970
    int64_t revoked; ///< too, or 0
    int64_t expires; ///< likewise
} token;

/// Takes a time as `expires` has it.
bool has_expired(int64_t expires);

/// Makes a secret, and gives the token its digest and the time.
bool token_mint(token *minted, token_secret *secret, failure *why);

token_digest token_digest_of(span secret);

token_id token_id_of(const token_digest *digest);

typedef struct token_list {
    token *items;
    size_t count;
} token_list;

/// By digest.
void token_list_sort(token_list sorted);

/// NULL if there is none. Its timing gives away digests at most, from which no secret follows.
const token *token_list_find(token_list sorted, const token_digest *digest);

/// Where tokens last. Several processes may use one store at once, each from one thread.
typedef struct token_store token_store;

typedef struct token_store_type {
    /// Adds tokens, or replaces those that have their digests. It may drop those that have
    /// expired, but no others: a store that has had a token must not look like one that never had.
    bool (*put)(token_store *self, token_list entries, failure *why);
    /// Whether `read` may give something new. The socket loop asks at each handshake and ten times
    /// a second, so it must not wait, and neither must a `read` that follows a yes.
    bool (*has_changed)(token_store *self);
    /// All tokens, also the revoked, in any order. The caller frees the items.
    bool (*read)(token_store *self, token_list *all, failure *why);
    void (*close)(token_store *self);
} token_store_type;

/// The start of an implementation's own struct.
struct token_store {
    const token_store_type *type;
};

/// Takes NULL too.
static inline void token_store_close(token_store *self)
{
    if (self)
        self->type->close(self);
}

/// Copies the tokens and the revocations that `to` lacks, and counts them.
bool token_store_merge(token_store *from, token_store *to, size_t *count, failure *why);

#endif
