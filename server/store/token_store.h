/// Where tokens last. Several processes may use one store at once, each from one thread.
#ifndef SERVER_STORE_TOKEN_STORE_H
#define SERVER_STORE_TOKEN_STORE_H

#include "store/token.h"

typedef struct token_list {
    token *items;
    size_t count;
} token_list;

/// By digest.
void token_list_sort(token_list sorted);

/// NULL if there is none. Its timing gives away digests at most, from which no secret follows.
const token *token_list_find(token_list sorted, const token_digest *digest);

typedef struct token_store token_store;

typedef struct token_store_type {
    /// Adds tokens, or replaces those that have their digests. Nothing is ever removed: a store
    /// that has had a token must not look like one that never had.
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
