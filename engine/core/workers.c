/// A step hands out a hundred jobs of microseconds each, so between them a worker spins, and it
/// sleeps only when none has come for a while. Each thread prefers the same slice of every job,
/// which keeps the data in its cache, and the caller takes any slice that nobody has begun.
#include "core/workers.h"

#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

#include "core/memory.h"

enum {
    SPINS_PER_CHECK = 2048,    ///< between two readings of the clock, or two yields
    SPIN_NANOSECONDS = 200000, ///< longer than the gaps inside a step, far shorter than a tick
};

typedef enum phase {
    IDLE,
    OFFERED,
    TAKEN,
    CLOSED,
} phase;

/// All that passes between the caller and one worker, on one cache line.
typedef struct worker {
    alignas(64) _Atomic phase phase;
    atomic_bool asleep;
    rw_job *job;
    void *context;
    rw_slice slice;
    rw_workers *workers;
    pthread_t thread;
} worker;

struct rw_workers {
    pthread_mutex_t lock;
    pthread_cond_t wake;
    uint32_t count;
    worker threads[];
};

static int64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static bool is_signalled(worker *own)
{
    phase now = own->phase;
    return now == OFFERED || now == CLOSED;
}

static bool spin_until_signalled(worker *own)
{
    for (int64_t deadline = 0;;) {
        for (int i = 0; i < SPINS_PER_CHECK; i++)
            if (is_signalled(own))
                return true;
        if (deadline == 0)
            deadline = nanoseconds() + SPIN_NANOSECONDS;
        else if (nanoseconds() > deadline)
            return false;
    }
}

static void sleep_until_signalled(worker *own)
{
    pthread_mutex_lock(&own->workers->lock);
    own->asleep = true;
    if (!is_signalled(own))
        pthread_cond_wait(&own->workers->wake, &own->workers->lock);
    own->asleep = false;
    pthread_mutex_unlock(&own->workers->lock);
}

static void signal_worker(worker *other, phase why)
{
    other->phase = why;
    if (other->asleep && atomic_exchange(&other->asleep, false)) {
        pthread_mutex_lock(&other->workers->lock);
        pthread_cond_broadcast(&other->workers->wake);
        pthread_mutex_unlock(&other->workers->lock);
    }
}

static void run_if_offered(worker *offer)
{
    phase expected = OFFERED;
    if (offer->phase == OFFERED &&
        atomic_compare_exchange_strong(&offer->phase, &expected, TAKEN)) {
        offer->job(offer->context, offer->slice);
        atomic_store_explicit(&offer->phase, IDLE, memory_order_release);
    }
}

static void *work(void *argument)
{
    worker *own = argument;
    while (own->phase != CLOSED) {
        if (!spin_until_signalled(own))
            sleep_until_signalled(own);
        run_if_offered(own);
    }
    return NULL;
}

rw_workers *rw_workers_create(uint32_t threads)
{
    if (threads <= 1)
        return NULL;
    rw_workers *workers = rw_allocate_aligned(sizeof *workers + (threads - 1) * sizeof(worker));
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->wake, NULL);
    for (; workers->count < threads - 1; workers->count++) {
        worker *next = &workers->threads[workers->count];
        next->workers = workers;
        if (pthread_create(&next->thread, NULL, work, next) != 0)
            break;
    }
    return workers;
}

void rw_workers_destroy(rw_workers *workers)
{
    if (!workers)
        return;
    for (uint32_t i = 0; i < workers->count; i++) {
        signal_worker(&workers->threads[i], CLOSED);
        pthread_join(workers->threads[i].thread, NULL);
    }
    pthread_cond_destroy(&workers->wake);
    pthread_mutex_destroy(&workers->lock);
    rw_free(workers);
}

uint32_t rw_workers_max_slices(const rw_workers *workers)
{
    return workers ? workers->count + 1 : 1;
}

static void wait_until_idle(worker *other)
{
    for (int spins = 1; other->phase != IDLE; spins++)
        if (spins % (16 * SPINS_PER_CHECK) == 0)
            sched_yield(); // the worker may be waiting for this very core
}

void rw_workers_run(rw_workers *workers, uint32_t count, uint32_t grain, rw_job *job, void *context)
{
    if (!workers || count < 2 * grain) {
        job(context, (rw_slice){0, 1});
        return;
    }
    uint32_t slices = count / grain <= workers->count ? count / grain : workers->count + 1;
    for (uint32_t i = 1; i < slices; i++) {
        worker *other = &workers->threads[i - 1];
        other->job = job;
        other->context = context;
        other->slice = (rw_slice){i, slices};
        signal_worker(other, OFFERED);
    }
    job(context, (rw_slice){0, slices});
    for (uint32_t i = 1; i < slices; i++)
        run_if_offered(&workers->threads[i - 1]);
    for (uint32_t i = 1; i < slices; i++)
        wait_until_idle(&workers->threads[i - 1]);
}
