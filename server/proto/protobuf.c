#include "proto/protobuf.h"

#include <assert.h>
#include <pb_decode.h>
#include <pb_encode.h>

#include "proto/list.h"
#include "proto/wire_check.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "packed floats are copied as they are");

/// nanopb hands its callbacks no context of the caller's.
static _Thread_local arena *decoding_memory;

static bool decode_text(pb_istream_t *in, const field_schema *field, void *value)
{
    size_t size = in->bytes_left;
    char *text = arena_allocate(decoding_memory, size + 1);
    if (field->type == FIELD_STRING)
        *(const char **)value = text;
    else
        *(span *)value = (span){text, size};
    return pb_read(in, (pb_byte_t *)text, size);
}

static bool decode_integer(pb_istream_t *in, const field_schema *field, void *value)
{
    uint64_t number = 0;
    if (!pb_decode_varint(in, &number))
        return false;
    if (field->type == FIELD_BOOL)
        number = number != 0;
    memcpy(value, &number, field_value_size(field));
    return true;
}

/// nanopb calls again while a packed field has bytes left.
static bool decode_items(pb_istream_t *in, const field_schema *field, any_list *list)
{
    size_t size = field_value_size(field);
    if (field_is_packed(field) && in->bytes_left == 0)
        return true;
    if (field->type == FIELD_FLOAT || field->type == FIELD_DOUBLE) {
        size_t count = in->bytes_left / size;
        return pb_read(in, list_extend(list, count, size, decoding_memory), count * size);
    }
    void *item = list_extend(list, 1, size, decoding_memory);
    if (field->type == FIELD_MESSAGE)
        return pb_decode_ex(in, field->message->descriptor, item, PB_DECODE_NOINIT);
    return field_is_packed(field) ? decode_integer(in, field, item) : decode_text(in, field, item);
}

static uint64_t varint_of(const field_schema *field, const void *value)
{
    if (field->type == FIELD_INT32 || field->type == FIELD_ENUM)
        return (uint64_t) * (const int32_t *)value;
    uint64_t number = 0;
    memcpy(&number, value, field_value_size(field));
    return number;
}

static bool encode_numbers(pb_ostream_t *out, const field_schema *field, const any_list *list)
{
    size_t size = field_value_size(field);
    if (field_wire_type(field) != PB_WT_VARINT)
        return pb_write(out, (const pb_byte_t *)list->items, list->count * size);
    bool ok = true;
    for (size_t i = 0; ok && i < list->count; i++)
        ok = pb_encode_varint(out, varint_of(field, list->items + i * size));
    return ok;
}

static bool encode_delimited(pb_ostream_t *out, const field_schema *field, const void *value)
{
    if (!pb_encode_tag(out, PB_WT_STRING, field->number))
        return false;
    if (field->type == FIELD_MESSAGE)
        return pb_encode_submessage(out, field->message->descriptor, value);
    span text = field_text(field, value);
    return pb_encode_string(out, (const pb_byte_t *)text.data, text.size);
}

static bool encode_items(pb_ostream_t *out, const field_schema *field, const any_list *list)
{
    if (list->count > 0 && field_is_packed(field)) {
        pb_ostream_t sizing = PB_OSTREAM_SIZING;
        return encode_numbers(&sizing, field, list) &&
               pb_encode_tag(out, PB_WT_STRING, field->number) &&
               pb_encode_varint(out, sizing.bytes_written) && encode_numbers(out, field, list);
    }
    bool ok = true;
    for (size_t i = 0; ok && i < list->count; i++)
        ok = encode_delimited(out, field, list->items + i * field_value_size(field));
    return ok;
}

bool protobuf_transfer(pb_istream_t *in, pb_ostream_t *out, const pb_field_t *at,
                       const field_schema *field)
{
    assert(at->tag == field->number);
    if (field->presence == PRESENCE_LIST)
        return in ? decode_items(in, field, at->pData) : encode_items(out, field, at->pData);
    if (!in)
        return field_text_is_absent(field, at->pData) || encode_delimited(out, field, at->pData);
    // nanopb leaves it to a callback to say which member of a oneof is set.
    if (field->presence == PRESENCE_ONEOF)
        *(pb_size_t *)((char *)at->message + field->presence_offset) = at->tag;
    return decode_text(in, field, at->pData);
}

bool protobuf_decode(const message_schema *schema, span bytes, void *message, arena *memory,
                     size_t budget, failure *why)
{
    memset(message, 0, schema->size);
    if (!wire_check(schema, bytes, budget, why))
        return false;
    pb_istream_t in = pb_istream_from_buffer((const pb_byte_t *)bytes.data, bytes.size);
    decoding_memory = memory;
    bool ok = pb_decode_ex(&in, schema->descriptor, message, PB_DECODE_NOINIT);
    decoding_memory = NULL;
    return ok || fail(why, FAILURE_INVALID, "not valid protobuf: %s", PB_GET_ERROR(&in));
}

static bool append_to_buffer(pb_ostream_t *stream, const pb_byte_t *bytes, size_t size)
{
    buffer_append(stream->state, bytes, size);
    return true;
}

pb_ostream_t protobuf_stream(buffer *out)
{
    return (pb_ostream_t){.callback = append_to_buffer, .state = out, .max_size = SIZE_MAX};
}

void protobuf_encode(const message_schema *schema, const void *message, buffer *out)
{
    pb_ostream_t stream = protobuf_stream(out);
    bool ok = pb_encode(&stream, schema->descriptor, message);
    assert(ok);
    (void)ok;
}

void protobuf_append_field(uint32_t number, span bytes, buffer *out)
{
    pb_ostream_t stream = protobuf_stream(out);
    pb_encode_tag(&stream, PB_WT_STRING, number);
    pb_encode_string(&stream, (const pb_byte_t *)bytes.data, bytes.size);
}

bool protobuf_is_empty(const message_schema *schema, const void *message)
{
    pb_byte_t unused;
    pb_ostream_t no_room = pb_ostream_from_buffer(&unused, 0);
    return pb_encode(&no_room, schema->descriptor, message);
}

uint32_t protobuf_salvage_uint32(span bytes, const field_schema *field)
{
    pb_istream_t in = pb_istream_from_buffer((const pb_byte_t *)bytes.data, bytes.size);
    pb_wire_type_t wire_type;
    uint32_t number;
    bool ended;
    while (pb_decode_tag(&in, &wire_type, &number, &ended)) {
        if (number == field->number && wire_type == PB_WT_VARINT)
            return pb_decode_varint32(&in, &number) ? number : 0;
        if (!pb_skip_field(&in, wire_type))
            break;
    }
    return 0;
}
