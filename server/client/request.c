#include "client/request.h"

#include <stdlib.h>

#include "proto/json.h"
#include "proto/protobuf.h"
#include "sim/commands.h"

static atomic_size_t total_size;

request *request_create(request_kind kind, struct client *sender)
{
    request *req = allocate(sizeof *req);
    req->kind = kind;
    req->sender = sender;
    return req;
}

static bool decode(request *req, span bytes, failure *why)
{
    if (bytes.size > MAX_MESSAGE_SIZE)
        return fail(why, FAILURE_LIMIT, "the message is larger than the size limit of %d MiB",
                    MAX_MESSAGE_SIZE >> 20);
    return (req->format == ENCODING_JSON ? json_decode : protobuf_decode)(
        &msg_ClientMessage_schema, bytes, &req->message, &req->memory, MAX_DECODED_SIZE, why);
}

void request_decode(request *req)
{
    span bytes = buffer_span(&req->bytes);
    failure why;
    if (!decode(req, bytes, &why))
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
    const field_schema *seq = schema_field(&msg_ClientMessage_schema, msg_ClientMessage_seq_tag);
    req->message = (msg_ClientMessage){.seq = (req->format == ENCODING_JSON
                                                   ? json_salvage_uint32
                                                   : protobuf_salvage_uint32)(start, seq)};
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
