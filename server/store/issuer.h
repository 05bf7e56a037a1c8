/// Makes tokens while the daemon runs, and remembers them. Any thread may call it.
#ifndef SERVER_STORE_ISSUER_H
#define SERVER_STORE_ISSUER_H

#include "store/token.h"

enum {
    MAX_ISSUED_TOKENS = 65536, ///< that have not expired
};

typedef struct token_issuer token_issuer;

/// Takes over a handle on the daemon's store that nobody else uses, or NULL.
token_issuer *issuer_create(token_store *store);

/// Takes NULL too.
void issuer_free(token_issuer *self);

/// For when the store has tokens. Its first one would end the daemon's being private for good, and
/// lock out whoever asked for it, so the issuer never stores that one.
void issuer_start_storing(token_issuer *self);

/// Where the holders of tokens reach the daemon. It is set before any client can ask, or stays "".
void issuer_set_address(token_issuer *self, const char *url);
const char *issuer_address(const token_issuer *self);

/// Mints a token that lasts until the daemon stops, at most.
bool issuer_lend(token_issuer *self, token *made, token_secret *secret, failure *why);

/// The same, but it also goes into the store if that is in use, for which this may wait.
bool issuer_issue(token_issuer *self, token *made, token_secret *secret, bool *is_stored,
                  failure *why);

/// Only the store knows whether it has since been revoked.
bool issuer_find(token_issuer *self, const token_digest *digest, token *found);

#endif
