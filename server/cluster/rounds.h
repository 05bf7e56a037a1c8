/// A thread that does one thing at an interval, and sooner when it is woken.
#ifndef SERVER_CLUSTER_ROUNDS_H
#define SERVER_CLUSTER_ROUNDS_H

#include <uv.h>

#include "base/failure.h"

typedef struct rounds {
    uv_mutex_t lock;
    uv_cond_t changed;
    uv_thread_t thread;
    void (*go_round)(void *context);
    void *context;
    uint64_t interval;
    bool is_running, is_woken;
} rounds;

void rounds_init(rounds *self, void (*go_round)(void *context), void *context, uint64_t interval);

bool rounds_start(rounds *self, failure *why);

/// From any thread, also while it is not running.
void rounds_wake(rounds *self);

/// Waits for the round under way, if it is running.
void rounds_stop(rounds *self);

void rounds_destroy(rounds *self);

#endif
