/// A fixed number of threads that give tasks turns, in the order in which those fall due. A task
/// has one turn at a time. Tasks whose turns are long share half of the threads, so that however
/// many there are, they cannot keep the others waiting. Idle threads sleep.
#ifndef SERVER_BASE_SCHEDULER_H
#define SERVER_BASE_SCHEDULER_H

#include <stddef.h>

#include "base/duration.h"

/// Of processor time, so that a busy machine does not make a quick task look slow.
#define LONG_TURN (10 * MILLISECOND)
/// A turn's share in a task's running average is one in this many.
#define TURNS_AVERAGED 8

/// What a turn may return instead of a time.
#define WHEN_WOKEN (UINT64_MAX - 1)
#define TASK_DONE UINT64_MAX

typedef struct scheduler scheduler;
typedef struct task task;

typedef struct task_type {
    /// Works for a short while, and returns when it wants its next turn.
    uint64_t (*take_turn)(void *context);
    /// Called once the task is done, or when the scheduler is freed. May be NULL.
    void (*release)(void *context);
} task_type;

/// Needs two threads or more. NULL if the system gives none.
scheduler *scheduler_start(size_t thread_count);

/// The task is the scheduler's, and has no turn until it is woken.
task *scheduler_add(scheduler *threads, const task_type *type, void *context);

/// Asks for a turn as soon as may be, from any thread.
void task_wake(task *woken);

/// Waits for the turns in progress, and gives no more. Tasks can still be woken, to no effect.
void scheduler_stop(scheduler *threads);

/// Stops the scheduler first, if need be.
void scheduler_free(scheduler *threads);

#endif
