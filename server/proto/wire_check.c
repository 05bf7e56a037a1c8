#include "proto/wire_check.h"

#include <inttypes.h>
#include <math.h>
#include <pb_decode.h>

#include "base/text.h"

typedef struct checker {
    size_t budget;
    int depth;
    failure *why;
} checker;

/// A stream, and where its bytes end.
typedef struct cursor {
    pb_istream_t stream;
    const char *end;
} cursor;

static bool check_message(checker *check, const message_schema *schema, span bytes);

static cursor cursor_over(span bytes)
{
    return (cursor){pb_istream_from_buffer((const pb_byte_t *)bytes.data, bytes.size),
                    bytes.data + bytes.size};
}

static bool malformed(checker *check, const char *cause)
{
    return fail(check->why, FAILURE_INVALID, "not valid protobuf: %s", cause);
}

static bool stream_failed(checker *check, const cursor *in)
{
    return malformed(check, PB_GET_ERROR(&in->stream));
}

static bool read_delimited(checker *check, cursor *in, span *content)
{
    uint32_t size = 0;
    if (!pb_decode_varint32(&in->stream, &size))
        return stream_failed(check, in);
    if (size > in->stream.bytes_left)
        return malformed(check, "a field is longer than what holds it");
    *content = (span){in->end - in->stream.bytes_left, size};
    *in = cursor_over((span){content->data + size, in->stream.bytes_left - size});
    return true;
}

static bool check_real(checker *check, const field_schema *field, cursor *in)
{
    float narrow = 0;
    double wide = 0;
    if (!(field->type == FIELD_FLOAT ? pb_decode_fixed32(&in->stream, &narrow)
                                     : pb_decode_fixed64(&in->stream, &wide)))
        return stream_failed(check, in);
    double value = field->type == FIELD_FLOAT ? narrow : wide;
    return isfinite(value) || fail(check->why, FAILURE_INVALID, "must be finite, but is %s",
                                   isnan(value) ? "NaN" : "infinite");
}

static bool check_integer(checker *check, const field_schema *field, cursor *in)
{
    uint64_t bits = 0;
    if (!pb_decode_varint(&in->stream, &bits))
        return stream_failed(check, in);
    int64_t value = (int64_t)bits;
    if ((field->type == FIELD_UINT32 && bits > UINT32_MAX) ||
        (field->type == FIELD_INT32 && (value < INT32_MIN || value > INT32_MAX)))
        return fail(check->why, FAILURE_INVALID, "must fit in 32 bits, but is %" PRId64, value);
    if (field->type != FIELD_ENUM || schema_enum_name(field->enumeration, value))
        return true;
    buffer names = {0};
    schema_list_enum(field->enumeration, &names);
    fail(check->why, FAILURE_INVALID, "must be one of %s, but is %" PRId64, names.data, value);
    buffer_free(&names);
    return false;
}

static bool check_string(checker *check, span text)
{
    if (memchr(text.data, '\0', text.size))
        return fail(check->why, FAILURE_INVALID, "must not hold the character U+0000");
    return utf8_is_valid(text) || fail(check->why, FAILURE_INVALID, "is not valid UTF-8");
}

static bool check_value(checker *check, const field_schema *field, cursor *in)
{
    if (field_wire_type(field) == PB_WT_VARINT)
        return check_integer(check, field, in);
    if (field_wire_type(field) != PB_WT_STRING)
        return check_real(check, field, in);
    span content = {"", 0};
    if (!read_delimited(check, in, &content))
        return false;
    if (field->type == FIELD_MESSAGE)
        return check_message(check, field->message, content);
    return field->type == FIELD_BYTES || check_string(check, content);
}

static bool check_item(checker *check, const field_schema *field, cursor *in, size_t *count)
{
    size_t size = field_value_size(field);
    if (size > check->budget) {
        fail(check->why, FAILURE_LIMIT, "has more entries than there is room for");
        return failure_within(check->why, field->json_name);
    }
    check->budget -= size;
    size_t index = (*count)++;
    return check_value(check, field, in) ||
           failure_within_item(check->why, field->json_name, index);
}

static bool check_packed(checker *check, const field_schema *field, cursor *in, size_t *count)
{
    span content = {"", 0};
    if (!read_delimited(check, in, &content))
        return failure_within(check->why, field->json_name);
    cursor items = cursor_over(content);
    bool ok = true;
    while (ok && items.stream.bytes_left > 0)
        ok = check_item(check, field, &items, count);
    return ok;
}

static bool check_field(checker *check, const field_schema *field, pb_wire_type_t wire_type,
                        cursor *in, size_t *count)
{
    if (wire_type == PB_WT_STRING && field_is_packed(field))
        return check_packed(check, field, in, count);
    if (wire_type != field_wire_type(field)) {
        malformed(check, "wrong wire type");
        return failure_within(check->why, field->json_name);
    }
    if (field->presence == PRESENCE_LIST)
        return check_item(check, field, in, count);
    return check_value(check, field, in) || failure_within(check->why, field->json_name);
}

static bool check_fields(checker *check, const message_schema *schema, cursor *in)
{
    size_t counts[SCHEMA_MAX_FIELDS];
    memset(counts, 0, schema->field_count * sizeof *counts);
    while (in->stream.bytes_left > 0) {
        pb_wire_type_t wire_type;
        uint32_t number;
        bool ended;
        if (!pb_decode_tag(&in->stream, &wire_type, &number, &ended))
            return stream_failed(check, in);
        if (number == 0)
            return malformed(check, "a field has the number 0");
        const field_schema *field = schema_field(schema, number);
        if (!field && !pb_skip_field(&in->stream, wire_type))
            return stream_failed(check, in);
        if (field && !check_field(check, field, wire_type, in, &counts[field - schema->fields]))
            return false;
    }
    return true;
}

static bool check_message(checker *check, const message_schema *schema, span bytes)
{
    if (check->depth == SCHEMA_MAX_DEPTH)
        return fail(check->why, FAILURE_LIMIT, "is nested more than %d deep", SCHEMA_MAX_DEPTH);
    cursor in = cursor_over(bytes);
    check->depth++;
    bool ok = check_fields(check, schema, &in);
    check->depth--;
    return ok;
}

bool wire_check(const message_schema *schema, span bytes, size_t budget, failure *why)
{
    checker check = {.budget = budget, .why = why};
    return check_message(&check, schema, bytes);
}
