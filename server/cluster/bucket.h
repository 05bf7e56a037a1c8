/// A key-value bucket, and a follower that hears of every change to it.
///
/// NATS republishes each change as it is stored, and the follower fetches those that it has missed.
/// Unlike a watcher's consumer, that needs no state on a server, which could die with it.
#ifndef SERVER_CLUSTER_BUCKET_H
#define SERVER_CLUSTER_BUCKET_H

#include "cluster/jetstream.h"
#include "cluster/table.h"

/// Called on any thread, and not always in order: the highest revision of a key holds. An empty
/// value is a deletion.
typedef void bucket_follower(void *context, const char *key, uint64_t revision, span value);

typedef struct bucket {
    stream stream;
    subject key_prefix;
    bucket_follower *follow;
    void *context;
    bus_subscription *changes;
    _Atomic uint64_t followed; ///< no change up to this revision has been missed
    bool keeps_copies;         ///< unless its values expire
    uv_mutex_t lock;
    table copies; ///< of each key's last value, from which bucket_repair restores it
} bucket;

/// Where a cluster's streams are, and how to make them.
typedef struct premises {
    bus *carrier;
    uint32_t replicas; ///< 0 for the default
    bool may_create;
} premises;

/// The follower has heard of every key when it returns. `lifetime` is that of a value, in
/// nanoseconds, or 0. The caller ends with bucket_close, also if it fails.
bool bucket_open(bucket *opened, premises place, const char *name, uint64_t lifetime,
                 bucket_follower *follow, void *context, failure *why);

/// Takes one of all zeros too.
void bucket_close(bucket *closed);

/// Fetches what has been missed. False if it has not come as far as `revision`.
bool bucket_catch_up(bucket *followed, uint64_t revision);

/// If NATS has lost changes that the follower has heard of, it writes them again.
void bucket_repair(bucket *followed);

/// Fetches one key from the leader.
bool bucket_refresh(bucket *followed, const char *key, failure *why);

// The follower has heard of the outcome when these return.

/// Returns the new revision, or 0.
uint64_t bucket_put(bucket *target, const char *key, span value, bool is_tried_once, failure *why);

/// Only if `*revision` is still the key's, or 0 and it has none. It is then the new one.
stream_answer bucket_swap(bucket *target, const char *key, span value, uint64_t *revision,
                          failure *why);

#endif
