/// Tells a libuv loop which of its readers have news, so that it need not look at the others.
#ifndef SERVER_BASE_NOTIFIER_H
#define SERVER_BASE_NOTIFIER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/queue.h>
#include <uv.h>

typedef struct notifier {
    uv_async_t async; ///< first, so that it is its notifier
    void (*on_ready)(void *reader);
    uv_mutex_t lock;
    TAILQ_HEAD(, notify_handle) ready;
    size_t ready_count;
} notifier;

/// Whom a notify_handle calls. All zeros is nobody.
typedef struct notify_target {
    notifier *notifier;
    void *reader;
} notify_target;

typedef struct notify_handle {
    notify_target target;
    atomic_bool is_ready;
    bool is_cancelled;
    TAILQ_ENTRY(notify_handle) link;
} notify_handle;

/// `on_ready` is called on the loop's thread, once for any number of notifications of a handle, in
/// the order of their first ones.
void notifier_open(notifier *self, uv_loop_t *loop, void (*on_ready)(void *reader));

/// Nothing may be sent after this.
void notifier_close(notifier *self);

/// From any thread.
void notify_send(notify_handle *handle);

/// On the loop's thread. The reader is not called again.
void notify_cancel(notify_handle *handle);

/// Between these two, the calling thread wakes the loop once, at the end, and not for each of a
/// thousand readers.
void notifier_begin_batch(void);
void notifier_end_batch(void);

#endif
