#include "nats/token_store.h"

#include "base/log.h"
#include "base/text.h"

enum {
    NEWEST_TOKEN_FORMAT = 2,
};

typedef struct known_token {
    token token;
    uint64_t revision;
} known_token;

/// One that cannot be read, or was removed by hand, counts as revoked.
static void read_token(token *read, const char *key, span value)
{
    arena memory = {0};
    msg_StoredToken stored;
    failure why = {.reason = "is damaged"};
    if (decode_up_to(NEWEST_TOKEN_FORMAT, &msg_StoredToken_schema, value, &stored, &memory, &why) &&
        stored.digest.size == sizeof read->digest) {
        *read = (token){.role = stored.role,
                        .created = (int64_t)stored.created,
                        .revoked = (int64_t)stored.revoked,
                        .expires = (int64_t)stored.expires,
                        .is_shared = stored.shared};
        memcpy(&read->digest, stored.digest.data, sizeof read->digest);
        snprintf(read->world, sizeof read->world, "%s", span_of(stored.world).data);
        snprintf(read->seat, sizeof read->seat, "%s", span_of(stored.seat).data);
        snprintf(read->label, sizeof read->label, "%s", span_of(stored.label).data);
    } else {
        log_error(NULL, "the token %.*s opens nothing, since it %s", TOKEN_ID_DIGITS, key,
                  why.reason);
        read->revoked = time(NULL);
    }
    arena_free(&memory);
}

static void on_change(void *context, const char *key, uint64_t revision, span value)
{
    kv_token_store *self = context;
    uv_mutex_lock(&self->lock);
    known_token *known = map_ensure(&self->known, span_of(key), sizeof *known);
    if (revision > known->revision) {
        known->revision = revision;
        read_token(&known->token, key, value);
        self->has_changed = true;
    }
    uv_mutex_unlock(&self->lock);
}

static bool put_one(kv_token_store *self, const token *added, failure *why)
{
    char key[2 * sizeof added->digest + 1];
    write_hex(key, added->digest.bytes, sizeof added->digest);
    bool is_plain =
        added->role != msg_Role_DRIVER && !added->expires && !added->seat[0] && !added->is_shared;
    msg_StoredToken stored = {.format = is_plain ? CLUSTER_FORMAT : NEWEST_TOKEN_FORMAT,
                              .digest = {(const char *)added->digest.bytes, sizeof added->digest},
                              .role = added->role,
                              .world = added->world,
                              .label = added->label,
                              .created = (uint64_t)added->created,
                              .revoked = (uint64_t)added->revoked,
                              .expires = (uint64_t)added->expires,
                              .seat = added->seat,
                              .shared = added->is_shared};
    buffer value = {0};
    protobuf_encode(&msg_StoredToken_schema, &stored, &value);
    bool ok = kv_put(&self->bucket, key, buffer_span(&value), false, why) > 0;
    buffer_free(&value);
    return ok;
}

static bool put(token_store *base, token_list entries, failure *why)
{
    for (size_t i = 0; i < entries.count; i++) {
        if (!put_one((kv_token_store *)base, &entries.items[i], why))
            return false;
    }
    return true;
}

static bool has_changed(token_store *base)
{
    return ((kv_token_store *)base)->has_changed;
}

static bool read_all(token_store *base, token_list *all, failure *why)
{
    (void)why;
    kv_token_store *self = (kv_token_store *)base;
    uv_mutex_lock(&self->lock);
    self->has_changed = false;
    *all = (token_list){allocate(map_count(&self->known) * sizeof(token)), 0};
    map_sort(&self->known, map_compare_keys);
    MAP_EACH (const known_token, each, &self->known)
        all->items[all->count++] = each->token;
    uv_mutex_unlock(&self->lock);
    return true;
}

static void leave_open(token_store *base)
{
    (void)base;
}

void kv_token_store_init(kv_token_store *self)
{
    static const token_store_type type = {put, has_changed, read_all, leave_open};
    *self = (kv_token_store){.base = {&type}};
    uv_mutex_init(&self->lock);
}

bool kv_token_store_open(kv_token_store *self, stream_options options, failure *why)
{
    return kv_open(&self->bucket, options, "tokens", 0, on_change, self, why);
}

void kv_token_store_destroy(kv_token_store *self)
{
    kv_close(&self->bucket);
    map_free(&self->known);
    uv_mutex_destroy(&self->lock);
}
