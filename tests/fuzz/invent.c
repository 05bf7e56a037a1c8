#include "invent.h"

#include <float.h>
#include <pb_encode.h>

#include "dice.h"
#include "proto/protobuf.h"

enum {
    MAX_DEPTH = 4,
    USUAL_FIELD_COUNT = 3, ///< of a message, besides the member of its oneof
};

float invent_float(void)
{
    static const float plain[] = {0, 0, 1, 1, -1, 0.5f, 0.25f, 0.1f, 2, 10};
    static const float extreme[] = {-0.0f, 1e-45f, FLT_MIN, 1e-30f, 1e-18f, 1e-9f,
                                    1e-6f, 1e-3f,  1e2f,    1e3f,   1e4f,   1e5f,
                                    1e6f,  1e12f,  1e18f,   1e24f,  1e30f,  FLT_MAX};
    float sign = one_in(4) ? -1 : 1;
    if (one_in(8))
        return sign * PICK(extreme);
    return one_in(2) ? PICK(plain) : sign * (float)roll(3000) / 1000;
}

static uint64_t invent_integer(const field_schema *field)
{
    static const uint64_t extreme[] = {64,        65,         1000,           1 << 24,
                                       INT32_MAX, 1ULL << 31, UINT32_MAX - 1, UINT32_MAX};
    if (field->type == FIELD_BOOL)
        return !one_in(3);
    if (field->type == FIELD_ENUM)
        return (uint64_t)field->enumeration->values[roll(field->enumeration->count)].number;
    if (field->type == FIELD_UINT64 && one_in(16))
        return UINT64_MAX - roll(2);
    return one_in(24) ? PICK(extreme) : roll(one_in(4) ? 12 : 6);
}

static const char *invent_text(const field_schema *field)
{
    static const char *const colors[] = {"#102030", "#ffffff", "red"};
    static const char *const names[] = {"a",       "b",          "a",    "b",         "default",
                                        "",        "simplex",    "cube", "orthoplex", "icosahedron",
                                        "24-cell", "\"é\\\n\x7f"};
    return strcmp(field->name, "color") == 0 ? PICK(colors) : PICK(names);
}

static void invent_number(const field_schema *field, buffer *out)
{
    pb_ostream_t stream = protobuf_stream(out);
    if (field->type == FIELD_FLOAT)
        pb_encode_fixed32(&stream, &(float){invent_float()});
    else if (field->type == FIELD_DOUBLE)
        pb_encode_fixed64(&stream, &(double){invent_float()});
    else
        pb_encode_varint(&stream, invent_integer(field));
}

static void invent_at_depth(const field_schema *field, int depth, buffer *out);

/// What a command acts on, without which it would be refused at once.
static bool is_subject(const field_schema *field)
{
    return strcmp(field->name, "body") == 0 || strcmp(field->name, "id") == 0;
}

static void invent_message(const message_schema *schema, int depth, buffer *out)
{
    const field_schema *member = NULL;
    size_t members = 0;
    for (size_t i = 0; i < schema->field_count; i++) {
        const field_schema *field = &schema->fields[i];
        if (field->presence == PRESENCE_ONEOF)
            member = one_in(++members) ? field : member;
        else if (is_subject(field) ? !one_in(4) : roll(schema->field_count) < USUAL_FIELD_COUNT)
            invent_at_depth(field, depth, out);
    }
    if (member && (members + 1 >= schema->field_count || !one_in(3)))
        invent_at_depth(member, depth, out);
}

static void invent_at_depth(const field_schema *field, int depth, buffer *out)
{
    if (field->type < FIELD_STRING && !field_is_packed(field)) {
        pb_ostream_t stream = protobuf_stream(out);
        pb_encode_tag(&stream, field_wire_type(field), field->number);
        invent_number(field, out);
        return;
    }
    buffer content = {0};
    if (field_is_packed(field)) {
        for (size_t left = 1 + roll(one_in(4) ? 8 : 2); left > 0; left--)
            invent_number(field, &content);
    } else if (field->type != FIELD_MESSAGE) {
        buffer_append_text(&content, invent_text(field));
    } else if (depth < MAX_DEPTH) {
        invent_message(field->message, depth + 1, &content);
    }
    write_delimited(field->number, buffer_span(&content), out);
    buffer_free(&content);
}

void invent_field(const field_schema *field, buffer *out)
{
    invent_at_depth(field, 0, out);
}

void write_delimited(uint32_t number, span content, buffer *out)
{
    pb_ostream_t stream = protobuf_stream(out);
    pb_encode_tag(&stream, PB_WT_STRING, number);
    pb_encode_string(&stream, (const pb_byte_t *)content.data, content.size);
}
