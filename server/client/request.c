#include "client/request.h"

#include <stdlib.h>

#include "sim/commands.h"

static atomic_size_t total_size;

request *request_create(request_kind kind, struct client *sender)
{
    request *req = allocate(sizeof *req);
    req->kind = kind;
    req->sender = sender;
    return req;
}

void request_decode(request *req)
{
    span bytes = buffer_span(&req->bytes);
    failure why;
    if (!message_decode(bytes, req->format, &req->message, &req->memory, &why))
        request_refuse_unread(req, bytes, &why);
    buffer_free(&req->bytes);
}

void request_refuse(request *req, failure why)
{
    failure_within(&why, command_name(&req->message));
    req->refusal = arena_copy(&req->memory, &why, sizeof why);
}

void request_refuse_unread(request *req, span start, const failure *why)
{
    req->message = (msg_ClientMessage){.seq = message_salvage_seq(start, req->format)};
    req->refusal = arena_copy(&req->memory, why, sizeof *why);
}

void request_count_size(request *req)
{
    req->size = req->bytes.size + req->memory.size;
    total_size += req->size;
}

size_t request_total_size(void)
{
    return total_size;
}

void request_free(request *req)
{
    if (!req)
        return;
    total_size -= req->size;
    free(req->job.error);
    buffer_free(&req->bytes);
    arena_free(&req->memory);
    free(req);
}

request *request_queue_pop(struct request_queue *queue)
{
    request *first = STAILQ_FIRST(queue);
    if (first)
        STAILQ_REMOVE_HEAD(queue, link);
    return first;
}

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

void inbox_push(inbox *box, request *req)
{
    uv_mutex_lock(&box->lock);
    STAILQ_INSERT_TAIL(&box->requests, req, link);
    wake_and_unlock(box);
}

void inbox_close(inbox *box)
{
    uv_mutex_lock(&box->lock);
    box->is_closed = true;
    wake_and_unlock(box);
}

bool inbox_drain(inbox *box, struct request_queue *queue)
{
    uv_mutex_lock(&box->lock);
    STAILQ_CONCAT(queue, &box->requests);
    bool is_closed = box->is_closed;
    uv_mutex_unlock(&box->lock);
    return is_closed;
}
