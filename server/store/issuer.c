#include "store/issuer.h"

#include <stdlib.h>
#include <string.h>
#include <uv.h>

#include "base/map.h"

struct token_issuer {
    uv_mutex_t store_lock; ///< apart from `lock`, so that a handshake never waits for a write
    token_store *store;
    atomic_bool is_storing;
    char *address;

    uv_mutex_t lock;
    /// By digest. The stored ones are here too, since a store cannot be read while it is written.
    map tokens;
    size_t prune_at;
};

token_issuer *issuer_create(token_store *store)
{
    token_issuer *self = allocate(sizeof *self);
    self->store = store;
    uv_mutex_init(&self->store_lock);
    uv_mutex_init(&self->lock);
    return self;
}

void issuer_free(token_issuer *self)
{
    if (!self)
        return;
    token_store_close(self->store);
    map_free(&self->tokens);
    uv_mutex_destroy(&self->store_lock);
    uv_mutex_destroy(&self->lock);
    free(self->address);
    free(self);
}

void issuer_start_storing(token_issuer *self)
{
    self->is_storing = self->store != NULL;
}

void issuer_set_address(token_issuer *self, const char *url)
{
    size_t size = strlen(url) + 1;
    self->address = memcpy(reallocate(self->address, size), url, size);
}

const char *issuer_address(const token_issuer *self)
{
    return self->address ? self->address : "";
}

static void prune(token_issuer *self)
{
    MAP_EACH (token, each, &self->tokens) {
        if (has_expired(each->expires))
            map_remove(&self->tokens, each);
    }
    size_t next = 2 * map_count(&self->tokens) + 256;
    self->prune_at = next < MAX_ISSUED_TOKENS ? next : MAX_ISSUED_TOKENS;
}

bool issuer_lend(token_issuer *self, token *made, token_secret *secret, failure *why)
{
    if (!token_mint(made, secret, why))
        return false;
    uv_mutex_lock(&self->lock);
    if (map_count(&self->tokens) >= self->prune_at)
        prune(self);
    bool fits = map_count(&self->tokens) < MAX_ISSUED_TOKENS;
    if (fits)
        *(token *)map_ensure(&self->tokens, MAP_KEY(made->digest), sizeof *made) = *made;
    uv_mutex_unlock(&self->lock);
    return fits || fail(why, FAILURE_LIMIT, "this daemon has made %d tokens that have not expired",
                        MAX_ISSUED_TOKENS);
}

bool issuer_issue(token_issuer *self, token *made, token_secret *secret, bool *is_stored,
                  failure *why)
{
    *is_stored = self->is_storing;
    if (!issuer_lend(self, made, secret, why))
        return false;
    uv_mutex_lock(&self->store_lock);
    bool ok = !*is_stored || self->store->type->put(self->store, (token_list){made, 1}, why);
    uv_mutex_unlock(&self->store_lock);
    if (!ok) {
        uv_mutex_lock(&self->lock);
        map_remove(&self->tokens, map_find(&self->tokens, MAP_KEY(made->digest)));
        uv_mutex_unlock(&self->lock);
    }
    return ok;
}

bool issuer_find(token_issuer *self, const token_digest *digest, token *found)
{
    uv_mutex_lock(&self->lock);
    const token *known = map_find(&self->tokens, MAP_KEY(*digest));
    if (known)
        *found = *known;
    uv_mutex_unlock(&self->lock);
    return known != NULL;
}
