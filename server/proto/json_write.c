#include "proto/json.h"

#include <inttypes.h>
#include <math.h>

#include "proto/base64.h"
#include "proto/list.h"
#include "proto/number.h"

void json_encode_string(span text, buffer *out)
{
    buffer_append_byte(out, '"');
    for (size_t i = 0; i < text.size; i++) {
        unsigned char c = (unsigned char)text.data[i];
        if (c == '"' || c == '\\')
            buffer_printf(out, "\\%c", c);
        else if (c < 0x20 || c == 0x7f)
            buffer_printf(out, "\\u%04x", c);
        else
            buffer_append_byte(out, c);
    }
    buffer_append_byte(out, '"');
}

static void write_real(double value, field_type type, buffer *out)
{
    if (isnan(value))
        buffer_append_text(out, "\"NaN\"");
    else if (isinf(value))
        buffer_append_text(out, value > 0 ? "\"Infinity\"" : "\"-Infinity\"");
    else if (type == FIELD_FLOAT)
        print_float((float)value, out);
    else
        print_double(value, out);
}

static void write_int32(int32_t value, const enum_schema *enumeration, buffer *out)
{
    const char *name = enumeration ? schema_enum_name(enumeration, value) : NULL;
    if (name)
        json_encode_string(span_of(name), out);
    else
        buffer_printf(out, "%" PRId32, value);
}

static void write_value(const field_schema *field, const void *value, buffer *out)
{
    switch (field->type) {
    case FIELD_BOOL:
        buffer_append_text(out, *(const bool *)value ? "true" : "false");
        break;
    case FIELD_UINT32:
        print_unsigned(*(const uint32_t *)value, out);
        break;
    case FIELD_UINT64:
        buffer_printf(out, "\"%" PRIu64 "\"", *(const uint64_t *)value);
        break;
    case FIELD_INT32:
    case FIELD_ENUM:
        write_int32(*(const int32_t *)value, field->enumeration, out);
        break;
    case FIELD_FLOAT:
        write_real(*(const float *)value, field->type, out);
        break;
    case FIELD_DOUBLE:
        write_real(*(const double *)value, field->type, out);
        break;
    case FIELD_STRING:
        json_encode_string(field_text(field, value), out);
        break;
    case FIELD_BYTES:
        buffer_append_byte(out, '"');
        base64_encode(field_text(field, value), out);
        buffer_append_byte(out, '"');
        break;
    case FIELD_MESSAGE:
        json_encode(field->message, value, out);
        break;
    }
}

static void write_list(const field_schema *field, const any_list *list, buffer *out)
{
    size_t size = field_value_size(field);
    for (size_t i = 0; i < list->count; i++) {
        buffer_append_byte(out, i ? ',' : '[');
        write_value(field, list->items + i * size, out);
    }
    buffer_append_byte(out, ']');
}

static bool is_written(const field_schema *field, const char *message)
{
    const void *value = message + field->offset;
    const void *presence = message + field->presence_offset;
    switch (field->presence) {
    case PRESENCE_LIST:
        return ((const any_list *)value)->count > 0;
    case PRESENCE_FLAG:
        return *(const bool *)presence;
    case PRESENCE_ONEOF:
        return *(const pb_size_t *)presence == field->number;
    default:
        return field->type < FIELD_STRING || !field_text_is_absent(field, value);
    }
}

void json_encode_fields(const message_schema *schema, const void *message, uint32_t first,
                        uint32_t end, buffer *out)
{
    const char *opening = "\"";
    for (size_t i = 0; i < schema->field_count; i++) {
        const field_schema *field = &schema->fields[i];
        if (field->number < first || field->number >= end || !is_written(field, message))
            continue;
        buffer_append_text(out, opening);
        buffer_append_text(out, field->json_name);
        buffer_append_text(out, "\":");
        opening = ",\"";
        const void *value = (const char *)message + field->offset;
        if (field->presence == PRESENCE_LIST)
            write_list(field, value, out);
        else
            write_value(field, value, out);
    }
}

void json_encode(const message_schema *schema, const void *message, buffer *out)
{
    buffer_append_byte(out, '{');
    json_encode_fields(schema, message, 0, UINT32_MAX, out);
    buffer_append_byte(out, '}');
}
