#include "proto/schema.h"

const field_schema *schema_field(const message_schema *schema, uint32_t number)
{
    for (size_t i = 0; i < schema->field_count; i++) {
        if (schema->fields[i].number == number)
            return &schema->fields[i];
    }
    return NULL;
}

const char *schema_enum_name(const enum_schema *schema, int64_t number)
{
    for (size_t i = 0; i < schema->count; i++) {
        if (schema->values[i].number == number)
            return schema->values[i].name;
    }
    return NULL;
}

void schema_list_enum(const enum_schema *schema, buffer *out)
{
    for (size_t i = 0; i < schema->count; i++)
        buffer_printf(out, "%s%s", i ? ", " : "", schema->values[i].name);
}

size_t field_value_size(const field_schema *field)
{
    static const size_t sizes[] = {
        [FIELD_BOOL] = sizeof(bool),       [FIELD_UINT32] = sizeof(uint32_t),
        [FIELD_UINT64] = sizeof(uint64_t), [FIELD_INT32] = sizeof(int32_t),
        [FIELD_ENUM] = sizeof(int32_t),    [FIELD_FLOAT] = sizeof(float),
        [FIELD_DOUBLE] = sizeof(double),   [FIELD_STRING] = sizeof(const char *),
        [FIELD_BYTES] = sizeof(span),
    };
    return field->type == FIELD_MESSAGE ? field->message->size : sizes[field->type];
}

pb_wire_type_t field_wire_type(const field_schema *field)
{
    if (field->type == FIELD_FLOAT)
        return PB_WT_32BIT;
    if (field->type == FIELD_DOUBLE)
        return PB_WT_64BIT;
    return field->type < FIELD_STRING ? PB_WT_VARINT : PB_WT_STRING;
}

span field_text(const field_schema *field, const void *value)
{
    if (field->type == FIELD_BYTES)
        return *(const span *)value;
    const char *text = *(const char *const *)value;
    return text ? span_of(text) : (span){0};
}

bool field_text_is_absent(const field_schema *field, const void *value)
{
    span text = field_text(field, value);
    return (field->presence == PRESENCE_PLAIN && text.size == 0) ||
           (field->presence == PRESENCE_POINTER && !text.data);
}
