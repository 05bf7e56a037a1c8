/// A cluster's tokens: a bucket, and a copy of it in memory, which is all that is read.
#ifndef SERVER_NATS_TOKEN_STORE_H
#define SERVER_NATS_TOKEN_STORE_H

#include "base/map.h"
#include "nats/kv.h"
#include "store/token.h"

typedef struct kv_token_store {
    token_store base; ///< closing it does nothing
    kv_bucket bucket;
    uv_mutex_t lock;
    map known;
    atomic_bool has_changed;
} kv_token_store;

void kv_token_store_init(kv_token_store *self);
bool kv_token_store_open(kv_token_store *self, stream_options options, failure *why);
void kv_token_store_destroy(kv_token_store *self);

#endif
