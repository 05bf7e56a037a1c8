#include "base/notifier.h"

static _Thread_local struct {
    bool is_open;
    notifier *to_wake;
} batch;

static void unlink_handle(notifier *self, notify_handle *handle)
{
    TAILQ_REMOVE(&self->ready, handle, link);
    self->ready_count--;
    handle->is_ready = false;
}

/// What is sent meanwhile waits for the loop's next round, so that sockets are read in between.
static void on_async(uv_async_t *async)
{
    notifier *self = (notifier *)async;
    uv_mutex_lock(&self->lock);
    for (size_t left = self->ready_count; left > 0 && self->ready_count > 0; left--) {
        notify_handle *first = TAILQ_FIRST(&self->ready);
        unlink_handle(self, first);
        uv_mutex_unlock(&self->lock);
        self->on_ready(first->target.reader);
        uv_mutex_lock(&self->lock);
    }
    uv_mutex_unlock(&self->lock);
}

void notifier_open(notifier *self, uv_loop_t *loop, void (*on_ready)(void *reader))
{
    *self = (notifier){.on_ready = on_ready};
    TAILQ_INIT(&self->ready);
    uv_mutex_init(&self->lock);
    uv_async_init(loop, &self->async, on_async);
}

void notifier_close(notifier *self)
{
    uv_close((uv_handle_t *)&self->async, NULL); // the lock stays, for handles yet to be cancelled
}

void notify_send(notify_handle *handle)
{
    notifier *self = handle->target.notifier;
    if (!self || handle->is_ready)
        return;
    uv_mutex_lock(&self->lock);
    bool is_new = !handle->is_cancelled && !atomic_exchange(&handle->is_ready, true);
    if (is_new) {
        TAILQ_INSERT_TAIL(&self->ready, handle, link);
        self->ready_count++;
    }
    uv_mutex_unlock(&self->lock);
    if (is_new && batch.is_open && !batch.to_wake)
        batch.to_wake = self;
    if (is_new && self != batch.to_wake)
        uv_async_send(&self->async);
}

void notify_cancel(notify_handle *handle)
{
    notifier *self = handle->target.notifier;
    if (!self)
        return;
    uv_mutex_lock(&self->lock);
    if (handle->is_ready)
        unlink_handle(self, handle);
    handle->is_cancelled = true;
    uv_mutex_unlock(&self->lock);
}

void notifier_begin_batch(void)
{
    batch.is_open = true;
}

void notifier_end_batch(void)
{
    if (batch.to_wake)
        uv_async_send(&batch.to_wake->async);
    batch.is_open = false;
    batch.to_wake = NULL;
}
