#include "client/inbox.h"

void inbox_init(inbox *box, task *reader)
{
    *box = (inbox){.reader = reader};
    uv_mutex_init(&box->lock);
    STAILQ_INIT(&box->requests);
}

void inbox_destroy(inbox *box)
{
    uv_mutex_destroy(&box->lock);
}

/// In this order, because the task may end as soon as it can read what was put in.
static void wake_and_unlock(inbox *box)
{
    task_wake(box->reader);
    uv_mutex_unlock(&box->lock);
}

void inbox_post(inbox *box, request *posted)
{
    uv_mutex_lock(&box->lock);
    STAILQ_INSERT_TAIL(&box->requests, posted, link);
    wake_and_unlock(box);
}

void inbox_close(inbox *box)
{
    uv_mutex_lock(&box->lock);
    box->closed = true;
    wake_and_unlock(box);
}

bool inbox_collect(inbox *box, struct request_queue *queue)
{
    uv_mutex_lock(&box->lock);
    STAILQ_CONCAT(queue, &box->requests);
    bool closed = box->closed;
    uv_mutex_unlock(&box->lock);
    return closed;
}
