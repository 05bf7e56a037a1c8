/// A key-value bucket, and a watcher that hears of every change to it.
///
/// NATS republishes each change as it is stored, and the bucket fetches those that it has missed.
/// Unlike the consumer of NATS's own watchers, that needs no state on a server that could die.
#ifndef SERVER_NATS_KV_H
#define SERVER_NATS_KV_H

#include "base/map.h"
#include "nats/jetstream.h"

/// Called on any thread, and not always in order: the highest revision of a key holds. An empty
/// value is a deletion.
typedef void kv_watcher(void *context, const char *key, uint64_t revision, span value);

typedef struct kv_bucket {
    jetstream stream;
    subject key_prefix;
    kv_watcher *watch;
    void *context;
    nats_subscription *changes;
    _Atomic uint64_t seen_revision; ///< no change up to this revision has been missed
    bool keeps_copies;              ///< unless its values expire
    uv_mutex_t lock;
    map copies; ///< of each key's last value, from which kv_repair restores it
} kv_bucket;

/// The watcher has heard of every key when it returns. `lifetime` is that of a value, in
/// nanoseconds, or 0. The caller ends with kv_close, also if it fails.
bool kv_open(kv_bucket *opened, stream_options options, const char *name, uint64_t lifetime,
             kv_watcher *watch, void *context, failure *why);

/// Takes one of all zeros too.
void kv_close(kv_bucket *closed);

/// Fetches what has been missed. False if it has not come as far as `revision`.
bool kv_catch_up(kv_bucket *self, uint64_t revision);

/// If NATS has lost changes that the watcher has heard of, it writes them again.
void kv_repair(kv_bucket *self);

/// Fetches one key from the leader.
bool kv_refresh(kv_bucket *self, const char *key, failure *why);

// The watcher has heard of the outcome when these return.

/// Returns the new revision, or 0.
uint64_t kv_put(kv_bucket *target, const char *key, span value, bool try_once, failure *why);

/// Only if `*revision` is still the key's, or 0 and it has none. It is then the new one.
js_status kv_compare_and_set(kv_bucket *target, const char *key, span value, uint64_t *revision,
                             failure *why);

#endif
