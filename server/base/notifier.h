/// Tells a libuv loop which of its readers have news, so that it need not look at the others.
#ifndef SERVER_BASE_NOTIFIER_H
#define SERVER_BASE_NOTIFIER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/queue.h>
#include <uv.h>

typedef struct notifier {
    uv_async_t sound; ///< first, so that it is its notifier
    void (*attend)(void *reader);
    uv_mutex_t lock;
    TAILQ_HEAD(, notify_handle) pulled;
    size_t pulled_count;
} notifier;

/// Whom a notify_handle calls. All zeros is nobody.
typedef struct notify_target {
    notifier *notifier;
    void *reader;
} notify_target;

typedef struct notify_handle {
    notify_target calls;
    atomic_bool is_pulled;
    bool is_cut;
    TAILQ_ENTRY(notify_handle) link;
} notify_handle;

/// `attend` is called on the loop's thread, once for any number of pulls, in the order of the
/// first.
void notifier_open(notifier *opened, uv_loop_t *loop, void (*attend)(void *reader));

/// No notify_handle may be pulled after this.
void notifier_close(notifier *closed);

/// From any thread.
void notify_send(notify_handle *pulled);

/// On the loop's thread. The reader is not called again.
void notify_cancel(notify_handle *cut);

/// Between these two, the calling thread's pulls sound once, at the end, and not for each of a
/// thousand readers.
void notifier_begin_batch(void);
void notifier_end_batch(void);

#endif
