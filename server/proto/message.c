#include "proto/message.h"

#include <pb_encode.h>
#include <stdlib.h>

#include "proto/json.h"
#include "proto/protobuf.h"

static atomic_size_t total_size;

message_buffer *message_from_bytes(buffer bytes, encoding format)
{
    total_size += bytes.size;
    message_buffer *encoded = allocate(sizeof *encoded);
    atomic_init(&encoded->references, 1);
    encoded->encoding = format;
    encoded->bytes = (buffer){reallocate(bytes.data, bytes.size), bytes.size, bytes.size};
    return encoded;
}

message_buffer *message_encode(const msg_ServerMessage *message, encoding format)
{
    buffer bytes = {0};
    (format == ENCODING_JSON ? json_encode : protobuf_encode)(&msg_ServerMessage_schema, message,
                                                              &bytes);
    return message_from_bytes(bytes, format);
}

buffer welcome_encode_fields(const msg_Welcome *welcome, uint32_t first, uint32_t end,
                             encoding format)
{
    buffer fields = {0};
    if (format == ENCODING_JSON)
        json_encode_fields(&msg_Welcome_schema, welcome, first, end, &fields);
    else
        protobuf_encode(&msg_Welcome_schema, welcome, &fields);
    return fields;
}

message_buffer *welcome_from_fields(span shared, span own, encoding format)
{
    bool is_json = format == ENCODING_JSON;
    buffer bytes = {0};
    buffer_reserve(&bytes, shared.size + own.size + 32);
    if (is_json) {
        buffer_append_text(&bytes, "{\"welcome\":{");
    } else {
        pb_ostream_t stream = protobuf_stream(&bytes);
        pb_encode_tag(&stream, PB_WT_STRING, msg_ServerMessage_welcome_tag);
        pb_encode_varint(&stream, shared.size + own.size);
    }
    buffer_append(&bytes, shared.data, shared.size);
    buffer_append_text(&bytes, is_json ? "," : "");
    buffer_append(&bytes, own.data, own.size);
    buffer_append_text(&bytes, is_json ? "}}" : "");
    return message_from_bytes(bytes, format);
}

message_buffer *message_retain(message_buffer *shared)
{
    atomic_fetch_add(&shared->references, 1);
    return shared;
}

void message_release(message_buffer *shared)
{
    if (shared && atomic_fetch_sub(&shared->references, 1) == 1) {
        total_size -= shared->bytes.size;
        buffer_free(&shared->bytes);
        free(shared);
    }
}

void message_release_each(message_buffer *encoded[ENCODING_COUNT])
{
    for (int format = 0; format < ENCODING_COUNT; format++) {
        message_release(encoded[format]);
        encoded[format] = NULL;
    }
}

size_t message_total_size(void)
{
    return total_size;
}

msg_Reply reply_fill_in(msg_Reply reply, uint64_t tick, uint32_t seq, const failure *refusal,
                        failure_text *sentence)
{
    static const msg_Error_Code codes[] = {
        [FAILURE_INVALID] = msg_Error_Code_INVALID,
        [FAILURE_NOT_FOUND] = msg_Error_Code_NOT_FOUND,
        [FAILURE_FORBIDDEN] = msg_Error_Code_FORBIDDEN,
        [FAILURE_LIMIT] = msg_Error_Code_LIMIT,
        [FAILURE_UNAVAILABLE] = msg_Error_Code_UNAVAILABLE,
    };
    if (refusal) {
        *sentence = failure_describe(refusal);
        reply.which_result = msg_Reply_error_tag;
        reply.error = (msg_Error){codes[refusal->kind], sentence->text};
    }
    reply.seq = seq;
    reply.tick = tick;
    return reply;
}

bool message_decode(span bytes, encoding format, msg_ClientMessage *message, arena *memory,
                    failure *why)
{
    if (bytes.size > MAX_MESSAGE_SIZE)
        return fail(why, FAILURE_LIMIT, "the message is larger than the size limit of %d MiB",
                    MAX_MESSAGE_SIZE >> 20);
    return (format == ENCODING_JSON ? json_decode : protobuf_decode)(
        &msg_ClientMessage_schema, bytes, message, memory, MAX_DECODED_SIZE, why);
}

uint32_t message_salvage_seq(span start, encoding format)
{
    const field_schema *seq = schema_field(&msg_ClientMessage_schema, msg_ClientMessage_seq_tag);
    return (format == ENCODING_JSON ? json_salvage_uint32 : protobuf_salvage_uint32)(start, seq);
}
