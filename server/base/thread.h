/// Background threads: a pool for jobs that block, and a task that repeats. Any thread may call it.
#ifndef SERVER_BASE_THREAD_H
#define SERVER_BASE_THREAD_H

#include <uv.h>

#include "base/failure.h"

/// How long a processor has worked for the calling thread, in nanoseconds.
uint64_t thread_time(void);

/// Gives the reason for a thread that could not be started, and returns false.
bool fail_no_thread(failure *why);

/// It starts threads as they are needed. Jobs start in the order in which they were submitted, so a
/// pool of one thread is a serial queue.
typedef struct thread_pool thread_pool;

thread_pool *thread_pool_create(size_t max_threads);

/// False if the pool has stopped, or the system gives it no thread.
bool thread_pool_submit(thread_pool *pool, void (*run)(void *context), void *context);

/// Returns once all are done. The caller works too, so one of the pool's own jobs may call it.
void thread_pool_for_each(thread_pool *pool, size_t count, void (*run)(void *context, size_t index),
                          void *context);

/// Takes no more jobs, and waits for those that it has. It may be called again.
void thread_pool_stop(thread_pool *pool);

/// Stops it first. Takes NULL too.
void thread_pool_free(thread_pool *pool);

/// A thread that calls one function at an interval, and sooner when it is woken.
typedef struct periodic_task {
    uv_mutex_t lock;
    uv_cond_t changed;
    uv_thread_t thread;
    void (*run)(void *context);
    void *context;
    uint64_t interval; ///< in nanoseconds, from the start of one call to that of the next
    bool is_running, is_woken;
} periodic_task;

void periodic_init(periodic_task *task, void (*run)(void *context), void *context,
                   uint64_t interval);

bool periodic_start(periodic_task *task, failure *why);

/// Also while it is not running.
void periodic_wake(periodic_task *task);

/// Waits for the call in progress, if it is running.
void periodic_stop(periodic_task *task);

/// Stops it first.
void periodic_destroy(periodic_task *task);

#endif
