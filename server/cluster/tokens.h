/// A cluster's tokens: a bucket, and a copy of it in memory, which is all that is read.
#ifndef SERVER_CLUSTER_TOKENS_H
#define SERVER_CLUSTER_TOKENS_H

#include "access/token_store.h"
#include "cluster/bucket.h"
#include "cluster/table.h"

typedef struct shared_tokens {
    token_store base; ///< closing it does nothing
    bucket bucket;
    uv_mutex_t lock;
    table known;
    atomic_bool has_changed;
} shared_tokens;

void shared_tokens_init(shared_tokens *self);
bool shared_tokens_open(shared_tokens *self, premises place, failure *why);
void shared_tokens_destroy(shared_tokens *self);

#endif
