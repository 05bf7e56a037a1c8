#include "cluster/crew.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <uv.h>

#include "base/memory.h"

typedef struct duty {
    STAILQ_ENTRY(duty) link;
    void (*job)(void *context);
    void *context;
} duty;

struct crew {
    uv_mutex_t lock;
    /// Posted for each duty, and for each thread that is to end. A condition with many waiters can
    /// lose a signal before glibc 2.41 (its bug 25847).
    uv_sem_t calls;
    STAILQ_HEAD(, duty) duties;
    atomic_size_t unfinished; ///< waiting or under way
    bool has_stopped;
    size_t count, most;
    uv_thread_t threads[];
};

crew *crew_create(size_t most_threads)
{
    crew *hands = allocate(sizeof *hands + most_threads * sizeof(uv_thread_t));
    uv_mutex_init(&hands->lock);
    uv_sem_init(&hands->calls, 0);
    STAILQ_INIT(&hands->duties);
    hands->most = most_threads;
    return hands;
}

/// NULL once the crew has stopped and nothing is left.
static duty *await_duty(crew *hands)
{
    uv_sem_wait(&hands->calls);
    uv_mutex_lock(&hands->lock);
    duty *next = STAILQ_FIRST(&hands->duties);
    if (next)
        STAILQ_REMOVE_HEAD(&hands->duties, link);
    uv_mutex_unlock(&hands->lock);
    return next;
}

static void work(void *context)
{
    crew *hands = context;
    for (duty *next; (next = await_duty(hands)); hands->unfinished--) {
        next->job(next->context);
        free(next);
    }
}

bool crew_submit(crew *hands, void (*job)(void *context), void *context)
{
    uv_mutex_lock(&hands->lock);
    if (!hands->has_stopped && hands->unfinished >= hands->count && hands->count < hands->most)
        hands->count += uv_thread_create(&hands->threads[hands->count], work, hands) == 0;
    bool is_taken = !hands->has_stopped && hands->count > 0;
    if (is_taken) {
        duty *added = allocate(sizeof *added);
        *added = (duty){.job = job, .context = context};
        STAILQ_INSERT_TAIL(&hands->duties, added, link);
        hands->unfinished++;
        uv_sem_post(&hands->calls);
    }
    uv_mutex_unlock(&hands->lock);
    return is_taken;
}

/// It outlasts crew_for_each if a helper comes too late to find work.
typedef struct shared_work {
    void (*job)(void *context, size_t index);
    void *context;
    size_t count;
    atomic_size_t next, done, holders;
    uv_sem_t finished;
} shared_work;

static void let_go(shared_work *shared)
{
    if (--shared->holders > 0)
        return;
    uv_sem_destroy(&shared->finished);
    free(shared);
}

static void take_part(shared_work *shared)
{
    for (size_t index; (index = shared->next++) < shared->count;) {
        shared->job(shared->context, index);
        if (++shared->done == shared->count)
            uv_sem_post(&shared->finished);
    }
}

static void help(void *shared)
{
    take_part(shared);
    let_go(shared);
}

void crew_for_each(crew *hands, size_t count, void (*job)(void *context, size_t index),
                   void *context)
{
    if (count == 0)
        return;
    shared_work *shared = allocate(sizeof *shared);
    *shared = (shared_work){job, context, count, .holders = 1};
    uv_sem_init(&shared->finished, 0);
    for (size_t i = 1; i < count && i <= hands->most; i++) {
        shared->holders++;
        if (!crew_submit(hands, help, shared))
            shared->holders--;
    }
    take_part(shared);
    uv_sem_wait(&shared->finished);
    let_go(shared);
}

void crew_stop(crew *hands)
{
    uv_mutex_lock(&hands->lock);
    size_t running = hands->has_stopped ? 0 : hands->count;
    hands->has_stopped = true;
    uv_mutex_unlock(&hands->lock);
    for (size_t i = 0; i < running; i++)
        uv_sem_post(&hands->calls);
    for (size_t i = 0; i < running; i++)
        uv_thread_join(&hands->threads[i]);
}

void crew_free(crew *hands)
{
    if (!hands)
        return;
    crew_stop(hands);
    uv_sem_destroy(&hands->calls);
    uv_mutex_destroy(&hands->lock);
    free(hands);
}
