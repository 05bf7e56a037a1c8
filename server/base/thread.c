#include "base/thread.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <time.h>

#include "base/duration.h"
#include "base/memory.h"

uint64_t thread_time(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

bool fail_no_thread(failure *why)
{
    return fail(why, FAILURE_LIMIT, "the system has no thread to spare");
}

typedef struct pool_job {
    STAILQ_ENTRY(pool_job) link;
    void (*run)(void *context);
    void *context;
} pool_job;

struct thread_pool {
    uv_mutex_t lock;
    /// Posted for each job, and for each thread that is to end. A condition with many waiters can
    /// lose a signal before glibc 2.41 (its bug 25847).
    uv_sem_t wakeups;
    STAILQ_HEAD(, pool_job) jobs;
    atomic_size_t unfinished; ///< waiting or in progress
    bool has_stopped;
    size_t count, max_threads;
    uv_thread_t threads[];
};

thread_pool *thread_pool_create(size_t max_threads)
{
    thread_pool *pool = allocate(sizeof *pool + max_threads * sizeof(uv_thread_t));
    uv_mutex_init(&pool->lock);
    uv_sem_init(&pool->wakeups, 0);
    STAILQ_INIT(&pool->jobs);
    pool->max_threads = max_threads;
    return pool;
}

/// NULL once the pool has stopped and nothing is left.
static pool_job *await_job(thread_pool *pool)
{
    uv_sem_wait(&pool->wakeups);
    uv_mutex_lock(&pool->lock);
    pool_job *next = STAILQ_FIRST(&pool->jobs);
    if (next)
        STAILQ_REMOVE_HEAD(&pool->jobs, link);
    uv_mutex_unlock(&pool->lock);
    return next;
}

static void work(void *context)
{
    thread_pool *pool = context;
    for (pool_job *next; (next = await_job(pool)); pool->unfinished--) {
        next->run(next->context);
        free(next);
    }
}

bool thread_pool_submit(thread_pool *pool, void (*run)(void *context), void *context)
{
    uv_mutex_lock(&pool->lock);
    if (!pool->has_stopped && pool->unfinished >= pool->count && pool->count < pool->max_threads)
        pool->count += uv_thread_create(&pool->threads[pool->count], work, pool) == 0;
    bool is_taken = !pool->has_stopped && pool->count > 0;
    if (is_taken) {
        pool_job *added = allocate(sizeof *added);
        *added = (pool_job){.run = run, .context = context};
        STAILQ_INSERT_TAIL(&pool->jobs, added, link);
        pool->unfinished++;
        uv_sem_post(&pool->wakeups);
    }
    uv_mutex_unlock(&pool->lock);
    return is_taken;
}

/// It outlasts thread_pool_for_each if a helper comes too late to find work.
typedef struct parallel_loop {
    void (*run)(void *context, size_t index);
    void *context;
    size_t count;
    atomic_size_t next, done, references;
    uv_sem_t finished;
} parallel_loop;

static void release_loop(parallel_loop *loop)
{
    if (--loop->references > 0)
        return;
    uv_sem_destroy(&loop->finished);
    free(loop);
}

static void run_iterations(parallel_loop *loop)
{
    for (size_t index; (index = loop->next++) < loop->count;) {
        loop->run(loop->context, index);
        if (++loop->done == loop->count)
            uv_sem_post(&loop->finished);
    }
}

static void help(void *loop)
{
    run_iterations(loop);
    release_loop(loop);
}

void thread_pool_for_each(thread_pool *pool, size_t count, void (*run)(void *context, size_t index),
                          void *context)
{
    if (count == 0)
        return;
    parallel_loop *loop = allocate(sizeof *loop);
    *loop = (parallel_loop){run, context, count, .references = 1};
    uv_sem_init(&loop->finished, 0);
    for (size_t i = 1; i < count && i <= pool->max_threads; i++) {
        loop->references++;
        if (!thread_pool_submit(pool, help, loop))
            loop->references--;
    }
    run_iterations(loop);
    uv_sem_wait(&loop->finished);
    release_loop(loop);
}

void thread_pool_stop(thread_pool *pool)
{
    uv_mutex_lock(&pool->lock);
    size_t running = pool->has_stopped ? 0 : pool->count;
    pool->has_stopped = true;
    uv_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < running; i++)
        uv_sem_post(&pool->wakeups);
    for (size_t i = 0; i < running; i++)
        uv_thread_join(&pool->threads[i]);
}

void thread_pool_free(thread_pool *pool)
{
    if (!pool)
        return;
    thread_pool_stop(pool);
    uv_sem_destroy(&pool->wakeups);
    uv_mutex_destroy(&pool->lock);
    free(pool);
}

void periodic_init(periodic_task *task, void (*run)(void *context), void *context,
                   uint64_t interval)
{
    *task = (periodic_task){.run = run, .context = context, .interval = interval};
    uv_mutex_init(&task->lock);
    uv_cond_init(&task->changed);
}

static void repeat(void *context)
{
    periodic_task *task = context;
    uv_mutex_lock(&task->lock);
    while (task->is_running) {
        uint64_t due = uv_hrtime() + task->interval;
        task->is_woken = false;
        uv_mutex_unlock(&task->lock);
        task->run(task->context);
        uv_mutex_lock(&task->lock);
        for (uint64_t now; task->is_running && !task->is_woken && (now = uv_hrtime()) < due;)
            uv_cond_timedwait(&task->changed, &task->lock, due - now);
    }
    uv_mutex_unlock(&task->lock);
}

bool periodic_start(periodic_task *task, failure *why)
{
    uv_mutex_lock(&task->lock);
    bool ok = task->is_running = uv_thread_create(&task->thread, repeat, task) == 0;
    uv_mutex_unlock(&task->lock);
    return ok || fail_no_thread(why);
}

void periodic_wake(periodic_task *task)
{
    uv_mutex_lock(&task->lock);
    task->is_woken = true;
    uv_cond_signal(&task->changed);
    uv_mutex_unlock(&task->lock);
}

void periodic_stop(periodic_task *task)
{
    uv_mutex_lock(&task->lock);
    bool was_running = task->is_running;
    task->is_running = false;
    uv_cond_signal(&task->changed);
    uv_mutex_unlock(&task->lock);
    if (was_running)
        uv_thread_join(&task->thread);
}

void periodic_destroy(periodic_task *task)
{
    periodic_stop(task);
    uv_cond_destroy(&task->changed);
    uv_mutex_destroy(&task->lock);
}
