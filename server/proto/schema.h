/// The schema as tables. The build writes one `msg_NAME_schema` a message into "messages.h".
#ifndef SERVER_PROTO_SCHEMA_H
#define SERVER_PROTO_SCHEMA_H

#include <pb.h>

#include "base/buffer.h"

enum {
    SCHEMA_MAX_FIELDS = 256,
    SCHEMA_MAX_DEPTH = 32, ///< of messages inside messages
};

typedef enum field_type {
    FIELD_BOOL,
    FIELD_UINT32,
    FIELD_UINT64,
    FIELD_INT32,
    FIELD_ENUM,
    FIELD_FLOAT,
    FIELD_DOUBLE,
    FIELD_STRING,
    FIELD_BYTES,
    FIELD_MESSAGE,
} field_type;

/// How a struct says whether it holds a field.
typedef enum field_presence {
    PRESENCE_PLAIN,   ///< it does not: absent is zero or empty
    PRESENCE_LIST,    ///< by a count
    PRESENCE_POINTER, ///< an optional string or bytes, by not being NULL
    PRESENCE_FLAG,    ///< by the bool at presence_offset
    PRESENCE_ONEOF,   ///< by the field's number at presence_offset
} field_presence;

typedef struct enum_value {
    const char *name;
    int32_t number;
} enum_value;

typedef struct enum_schema {
    const enum_value *values;
    size_t count;
} enum_schema;

typedef struct field_schema {
    const char *name;
    const char *json_name;
    uint32_t number;
    field_type type;
    field_presence presence;
    size_t offset;
    size_t presence_offset;
    const struct message_schema *message;
    const enum_schema *enumeration;
} field_schema;

typedef struct message_schema {
    const pb_msgdesc_t *descriptor;
    size_t size;                ///< of the struct
    const field_schema *fields; ///< by ascending number
    size_t field_count;
    bool bare_array; ///< JSON may write its one list in its place
} message_schema;

/// NULL if there is none.
const field_schema *schema_field(const message_schema *schema, uint32_t number);

/// NULL if there is none.
const char *schema_enum_name(const enum_schema *schema, int64_t number);

/// Appends the enum's names, with commas between them.
void schema_list_enum(const enum_schema *schema, buffer *out);

/// The size in a struct of one value of the field.
size_t field_value_size(const field_schema *field);

/// The wire type of one value of the field.
pb_wire_type_t field_wire_type(const field_schema *field);

static inline bool field_is_packed(const field_schema *field)
{
    return field->presence == PRESENCE_LIST && field->type < FIELD_STRING;
}

/// Whether a single string or bytes field counts as absent, given where its value lies.
bool field_text_is_absent(const field_schema *field, const void *value);

/// The content of a string or bytes value.
span field_text(const field_schema *field, const void *value);

#endif
