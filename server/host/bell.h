/// Tells a libuv loop which of its readers have news, so that it need not look at the others.
#ifndef SERVER_HOST_BELL_H
#define SERVER_HOST_BELL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/queue.h>
#include <uv.h>

typedef struct bell {
    uv_async_t sound; ///< first, so that it is its bell
    void (*attend)(void *reader);
    uv_mutex_t lock;
    TAILQ_HEAD(, cord) pulled;
    size_t pulled_count;
} bell;

/// Whom a cord calls. All zeros is nobody.
typedef struct summons {
    bell *bell;
    void *reader;
} summons;

typedef struct cord {
    summons calls;
    atomic_bool is_pulled;
    bool is_cut;
    TAILQ_ENTRY(cord) link;
} cord;

/// `attend` is called on the loop's thread, once for any number of pulls, in the order of the
/// first.
void bell_open(bell *opened, uv_loop_t *loop, void (*attend)(void *reader));

/// No cord may be pulled after this.
void bell_close(bell *closed);

/// From any thread.
void cord_pull(cord *pulled);

/// On the loop's thread. The reader is not called again.
void cord_cut(cord *cut);

/// Between these two, the calling thread's pulls sound once, at the end, and not for each of a
/// thousand readers.
void bell_begin_round(void);
void bell_end_round(void);

#endif
