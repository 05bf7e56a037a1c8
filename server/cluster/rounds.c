#include "cluster/rounds.h"

void rounds_init(rounds *self, void (*go_round)(void *context), void *context, uint64_t interval)
{
    *self = (rounds){.go_round = go_round, .context = context, .interval = interval};
    uv_mutex_init(&self->lock);
    uv_cond_init(&self->changed);
}

static void work(void *context)
{
    rounds *self = context;
    uv_mutex_lock(&self->lock);
    while (self->is_running) {
        uint64_t due = uv_hrtime() + self->interval;
        self->is_woken = false;
        uv_mutex_unlock(&self->lock);
        self->go_round(self->context);
        uv_mutex_lock(&self->lock);
        for (uint64_t now; self->is_running && !self->is_woken && (now = uv_hrtime()) < due;)
            uv_cond_timedwait(&self->changed, &self->lock, due - now);
    }
    uv_mutex_unlock(&self->lock);
}

bool rounds_start(rounds *self, failure *why)
{
    uv_mutex_lock(&self->lock);
    bool ok = self->is_running = uv_thread_create(&self->thread, work, self) == 0;
    uv_mutex_unlock(&self->lock);
    return ok || fail(why, FAILURE_LIMIT, "the system has no thread to spare");
}

void rounds_wake(rounds *self)
{
    uv_mutex_lock(&self->lock);
    self->is_woken = true;
    uv_cond_signal(&self->changed);
    uv_mutex_unlock(&self->lock);
}

void rounds_stop(rounds *self)
{
    uv_mutex_lock(&self->lock);
    bool was_running = self->is_running;
    self->is_running = false;
    uv_cond_signal(&self->changed);
    uv_mutex_unlock(&self->lock);
    if (was_running)
        uv_thread_join(&self->thread);
}

void rounds_destroy(rounds *self)
{
    rounds_stop(self);
    uv_cond_destroy(&self->changed);
    uv_mutex_destroy(&self->lock);
}
