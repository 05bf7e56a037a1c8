#include "client/request.h"

#include <stdlib.h>

#include "proto/json.h"
#include "proto/protobuf.h"

static atomic_size_t total_size;

request *request_create(request_kind kind, struct client *sender)
{
    request *created = allocate(sizeof *created);
    created->kind = kind;
    created->sender = sender;
    return created;
}

static bool decode(request *target, span bytes, encoding format, failure *why)
{
    if (bytes.size > MAX_MESSAGE_SIZE)
        return fail(why, FAILURE_LIMIT, "the message is larger than the size limit of %d MiB",
                    MAX_MESSAGE_SIZE >> 20);
    return (format == ENCODING_JSON ? json_decode : protobuf_decode)(
        &msg_ClientMessage_schema, bytes, &target->message, &target->memory, MAX_DECODED_SIZE, why);
}

static uint32_t salvage_seq(span bytes, encoding format)
{
    const field_schema *seq = schema_field(&msg_ClientMessage_schema, msg_ClientMessage_seq_tag);
    return (format == ENCODING_JSON ? json_salvage_uint32 : protobuf_salvage_uint32)(bytes, seq);
}

void request_refuse_unread(request *refused, span start, const failure *why)
{
    refused->message = (msg_ClientMessage){.seq = salvage_seq(start, refused->format)};
    request_refuse(refused, why);
}

void request_decode(request *encoded)
{
    span bytes = buffer_span(&encoded->bytes);
    failure why;
    if (!decode(encoded, bytes, encoded->format, &why))
        request_refuse_unread(encoded, bytes, &why);
    buffer_free(&encoded->bytes);
}

void request_refuse(request *refused, const failure *why)
{
    refused->refusal = arena_copy(&refused->memory, why, sizeof *why);
}

void request_weigh(request *queued)
{
    queued->size = queued->bytes.size + queued->memory.size;
    total_size += queued->size;
}

size_t request_total_size(void)
{
    return total_size;
}

void request_free(request *freed)
{
    if (!freed)
        return;
    total_size -= freed->size;
    free(freed->saved.error);
    buffer_free(&freed->bytes);
    arena_free(&freed->memory);
    free(freed);
}

request *request_queue_take(struct request_queue *queue)
{
    request *first = STAILQ_FIRST(queue);
    if (first)
        STAILQ_REMOVE_HEAD(queue, link);
    return first;
}
