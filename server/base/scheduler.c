#include "base/scheduler.h"

#include <stdbool.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <uv.h>

#include "base/heap.h"
#include "base/low_latency.h"
#include "base/memory.h"
#include "base/thread.h"

/// The tasks that wait for a turn, by their deadline.
typedef struct lane {
    heap waiting;
    size_t free_threads;
} lane;

struct task {
    heap_node node; ///< first, so that a node is its task
    scheduler *owner;
    const task_type *type;
    void *context;
    uint64_t mean_turn;
    lane *lane; ///< NULL during a turn
    bool woken; ///< during this turn
};

/// Each sleeps on a condition of its own. One that is shared can lose a signal before glibc 2.41
/// (its bug 25847), and cannot prefer the thread whose cache is still warm.
typedef struct worker {
    LIST_ENTRY(worker) link;
    bool is_idle;
    uv_cond_t wakeup;
    uv_thread_t thread;
    scheduler *owner;
} worker;

struct scheduler {
    uv_mutex_t lock;
    LIST_HEAD(, worker) idle; ///< the last to have worked comes first
    lane quick;
    lane slow;
    size_t watching; ///< idle threads that will wake by themselves
    bool stopping;
    size_t thread_count;
    worker workers[];
};

static void leave_idle(worker *sleeper)
{
    if (sleeper->is_idle)
        LIST_REMOVE(sleeper, link);
    sleeper->is_idle = false;
}

static void wake_worker(scheduler *threads)
{
    worker *sleeper = LIST_FIRST(&threads->idle);
    if (!sleeper)
        return;
    leave_idle(sleeper);
    uv_cond_signal(&sleeper->wakeup);
}

static void enqueue(task *waiting, lane *queue, uint64_t deadline)
{
    waiting->lane = queue;
    heap_insert(&queue->waiting, &waiting->node, deadline);
}

static task *first_in(const lane *queue)
{
    heap_node *first = queue->free_threads > 0 ? heap_first(&queue->waiting) : NULL;
    return first && first->key != WHEN_WOKEN ? (task *)first : NULL;
}

static task *most_urgent(const scheduler *threads)
{
    task *quick = first_in(&threads->quick);
    task *slow = first_in(&threads->slow);
    return slow && (!quick || slow->node.key < quick->node.key) ? slow : quick;
}

static void release(task *done)
{
    if (done->type->release)
        done->type->release(done->context);
    free(done);
}

static uint64_t average_in(uint64_t mean, uint64_t turn)
{
    return (mean * (TURNS_AVERAGED - 1) + turn) / TURNS_AVERAGED;
}

static void give_turn(scheduler *threads, task *chosen)
{
    lane *source = chosen->lane;
    heap_remove(&source->waiting, &chosen->node);
    source->free_threads--;
    chosen->lane = NULL;
    chosen->woken = false;
    if (most_urgent(threads))
        wake_worker(threads); // another thread now watches the other deadlines
    uv_mutex_unlock(&threads->lock);

    uint64_t start = thread_time();
    uint64_t deadline = chosen->type->take_turn(chosen->context);
    chosen->mean_turn = average_in(chosen->mean_turn, thread_time() - start);
    uint64_t end = uv_hrtime();
    if (deadline == TASK_DONE)
        release(chosen);

    uv_mutex_lock(&threads->lock);
    source->free_threads++;
    // A task that is behind goes to the back like any other that is due now.
    if (deadline != TASK_DONE)
        enqueue(chosen, chosen->mean_turn > LONG_TURN ? &threads->slow : &threads->quick,
                chosen->woken || deadline < end ? end : deadline);
}

/// Until it is woken or, if there is a task, until that is due. Two threads wait for it, since the
/// system may leave one of them queued behind other work for milliseconds.
static void idle(worker *self, const task *next, uint64_t now)
{
    scheduler *threads = self->owner;
    if (next && threads->watching == 0)
        wake_worker(threads);
    self->is_idle = true;
    LIST_INSERT_HEAD(&threads->idle, self, link);
    if (next) {
        threads->watching++;
        uv_cond_timedwait(&self->wakeup, &threads->lock, next->node.key - now);
        threads->watching--;
    } else {
        uv_cond_wait(&self->wakeup, &threads->lock);
    }
    leave_idle(self);
}

static void work(void *context)
{
    worker *self = context;
    scheduler *threads = self->owner;
    request_low_latency();
    uv_mutex_lock(&threads->lock);
    while (!threads->stopping) {
        task *next = most_urgent(threads);
        uint64_t now = uv_hrtime();
        if (next && next->node.key <= now)
            give_turn(threads, next);
        else
            idle(self, next, now);
    }
    uv_mutex_unlock(&threads->lock);
}

scheduler *scheduler_start(size_t thread_count)
{
    scheduler *threads = allocate(sizeof *threads + thread_count * sizeof(worker));
    uv_mutex_init(&threads->lock);
    threads->quick.free_threads = thread_count;
    threads->slow.free_threads = thread_count / 2;
    for (; threads->thread_count < thread_count; threads->thread_count++) {
        worker *added = &threads->workers[threads->thread_count];
        added->owner = threads;
        uv_cond_init(&added->wakeup);
        if (uv_thread_create(&added->thread, work, added) != 0) {
            uv_cond_destroy(&added->wakeup);
            scheduler_free(threads);
            return NULL;
        }
    }
    return threads;
}

task *scheduler_add(scheduler *threads, const task_type *type, void *context)
{
    task *added = allocate(sizeof *added);
    *added = (task){.owner = threads, .type = type, .context = context};
    uv_mutex_lock(&threads->lock);
    enqueue(added, &threads->quick, WHEN_WOKEN);
    uv_mutex_unlock(&threads->lock);
    return added;
}

void task_wake(task *woken)
{
    scheduler *threads = woken->owner;
    uint64_t now = uv_hrtime();
    uv_mutex_lock(&threads->lock);
    woken->woken = true;
    if (woken->lane && now < woken->node.key) {
        heap_remove(&woken->lane->waiting, &woken->node);
        enqueue(woken, woken->lane, now);
        wake_worker(threads);
    }
    uv_mutex_unlock(&threads->lock);
}

void scheduler_stop(scheduler *threads)
{
    uv_mutex_lock(&threads->lock);
    threads->stopping = true;
    while (!LIST_EMPTY(&threads->idle))
        wake_worker(threads);
    uv_mutex_unlock(&threads->lock);
    while (threads->thread_count > 0) {
        worker *last = &threads->workers[--threads->thread_count];
        uv_thread_join(&last->thread);
        uv_cond_destroy(&last->wakeup);
    }
}

static void release_all(lane *queue)
{
    for (size_t i = 0; i < queue->waiting.count; i++)
        release((task *)queue->waiting.nodes[i]);
    heap_free(&queue->waiting);
}

void scheduler_free(scheduler *threads)
{
    scheduler_stop(threads);
    release_all(&threads->quick);
    release_all(&threads->slow);
    uv_mutex_destroy(&threads->lock);
    free(threads);
}
