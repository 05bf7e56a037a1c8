/// JSON text to protobuf bytes in one pass. The schema guides the parser, so it builds no tree and
/// stops at the first token that does not fit.
#include "proto/json.h"

#include <pb_encode.h>

#include "base/text.h"
#include "proto/json_lexer.h"
#include "proto/json_scalar.h"
#include "proto/number.h"
#include "proto/protobuf.h"

typedef struct reader {
    json_lexer lexer;
    buffer out;
    int depth;
    failure *why;
} reader;

typedef enum key_state {
    KEY_UNSEEN,
    KEY_NULL,
    KEY_SET,
} key_state;

static bool read_message(reader *in, const message_schema *schema);

static bool expected(reader *in, const char *expectation)
{
    return lexer_unexpected(&in->lexer, expectation, "found");
}

static void write_tag(reader *in, pb_wire_type_t wire_type, const field_schema *field)
{
    pb_ostream_t stream = protobuf_stream(&in->out);
    pb_encode_tag(&stream, wire_type, field->number);
}

/// Puts the length of all that was written since `start` before it.
static void insert_length(reader *in, size_t start)
{
    size_t size = in->out.size - start;
    pb_byte_t length[10];
    pb_ostream_t stream = pb_ostream_from_buffer(length, sizeof length);
    pb_encode_varint(&stream, size);
    buffer_reserve(&in->out, stream.bytes_written);
    memmove(in->out.data + start + stream.bytes_written, in->out.data + start, size);
    memcpy(in->out.data + start, length, stream.bytes_written);
    in->out.size += stream.bytes_written;
}

/// Here and below, reading starts on a value's first token and ends on its last.
static bool read_value(reader *in, const field_schema *field)
{
    if (!field_is_packed(field))
        write_tag(in, field_wire_type(field), field);
    if (field->type != FIELD_MESSAGE)
        return json_transcode_scalar(&in->lexer, field, &in->out);
    size_t start = in->out.size;
    if (!read_message(in, field->message))
        return false;
    insert_length(in, start);
    return true;
}

/// Moves from the end of an item to the start of the next, or to the closing bracket.
static bool pass_comma(reader *in, int closing)
{
    if (!lexer_advance(&in->lexer))
        return false;
    if (in->lexer.token == ',')
        return lexer_advance(&in->lexer);
    return in->lexer.token == closing ||
           expected(in, closing == ']' ? "expected \",\" or \"]\"" : "expected \",\" or \"}\"");
}

static bool read_list(reader *in, const field_schema *field)
{
    if (in->lexer.token != '[') {
        lexer_unexpected(&in->lexer, "must be an array", "is");
        return failure_within(in->why, field->json_name);
    }
    if (field_is_packed(field))
        write_tag(in, PB_WT_STRING, field);
    size_t start = in->out.size;
    if (!lexer_advance(&in->lexer))
        return failure_within(in->why, field->json_name);
    for (size_t index = 0; in->lexer.token != ']'; index++) {
        if (!read_value(in, field))
            return failure_within_item(in->why, field->json_name, index);
        if (!pass_comma(in, ']'))
            return failure_within(in->why, field->json_name);
    }
    if (field_is_packed(field))
        insert_length(in, start);
    return true;
}

const field_schema *json_find_key(const message_schema *schema, span key)
{
    for (size_t i = 0; i < schema->field_count; i++) {
        const field_schema *field = &schema->fields[i];
        if (span_is(key, field->json_name) || span_is(key, field->name))
            return field;
    }
    return NULL;
}

static const char *nearest_key(const message_schema *schema, span key)
{
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < schema->field_count; i++) {
        size_t distance = typo_distance(key, schema->fields[i].json_name);
        if (distance < least) {
            least = distance;
            nearest = schema->fields[i].json_name;
        }
    }
    return nearest;
}

static bool refuse_key(reader *in, const message_schema *schema, span key)
{
    buffer hint = {0};
    const char *nearest = nearest_key(schema, key);
    if (nearest)
        buffer_printf(&hint, "did you mean \"%s\"?", nearest);
    else
        buffer_printf(&hint, "%s", schema->field_count ? "the keys are" : "this object takes none");
    for (size_t i = 0; !nearest && i < schema->field_count; i++)
        buffer_printf(&hint, "%s %s", i ? "," : "", schema->fields[i].json_name);
    fail_field(in->why, excerpt_of(key).text, "unknown key; %s", hint.data);
    buffer_free(&hint);
    return false;
}

static bool check_oneof(reader *in, const message_schema *schema, const field_schema *field,
                        const unsigned char *keys)
{
    for (size_t i = 0; field->presence == PRESENCE_ONEOF && i < schema->field_count; i++) {
        const field_schema *other = &schema->fields[i];
        if (keys[i] == KEY_SET && other->presence_offset == field->presence_offset)
            return fail(in->why, FAILURE_INVALID, "give either \"%s\" or \"%s\", not both",
                        other->json_name, field->json_name);
    }
    return true;
}

static bool pass_colon(reader *in)
{
    return lexer_advance(&in->lexer) &&
           (in->lexer.token == ':' || expected(in, "expected \":\"")) && lexer_advance(&in->lexer);
}

static bool read_member(reader *in, const message_schema *schema, unsigned char *keys)
{
    if (in->lexer.token != TOKEN_STRING)
        return expected(in, "expected a key in straight double quotes");
    const field_schema *field = json_find_key(schema, in->lexer.value);
    if (!field)
        return refuse_key(in, schema, in->lexer.value);
    unsigned char *key = &keys[field - schema->fields];
    if (*key != KEY_UNSEEN)
        return fail_field(in->why, field->json_name, "is given twice");
    if (!pass_colon(in))
        return failure_within(in->why, field->json_name);
    *key = KEY_NULL;
    if (in->lexer.token == TOKEN_WORD && span_is(in->lexer.value, "null"))
        return true;
    if (!check_oneof(in, schema, field, keys))
        return false;
    *key = KEY_SET;
    if (field->presence == PRESENCE_LIST)
        return read_list(in, field);
    return read_value(in, field) || failure_within(in->why, field->json_name);
}

static bool read_message(reader *in, const message_schema *schema)
{
    if (schema->bare_array && in->lexer.token == '[')
        return read_list(in, &schema->fields[0]);
    if (in->lexer.token != '{')
        return in->depth == 0 ? expected(in, "expected a JSON object")
                              : lexer_unexpected(&in->lexer, "must be an object", "is");
    if (in->depth == SCHEMA_MAX_DEPTH)
        return fail(in->why, FAILURE_LIMIT, "is nested more than %d deep", SCHEMA_MAX_DEPTH);
    unsigned char keys[SCHEMA_MAX_FIELDS] = {KEY_UNSEEN};
    in->depth++;
    bool ok = lexer_advance(&in->lexer);
    while (ok && in->lexer.token != '}')
        ok = read_member(in, schema, keys) && pass_comma(in, '}');
    in->depth--;
    return ok;
}

bool json_decode(const message_schema *schema, span text, void *message, arena *memory,
                 size_t budget, failure *why)
{
    reader in = {.lexer = lexer_over(text, why), .why = why};
    bool ok = lexer_advance(&in.lexer) && read_message(&in, schema) && lexer_advance(&in.lexer) &&
              (in.lexer.token == TOKEN_END || expected(&in, "expected nothing after the object"));
    if (ok)
        ok = protobuf_decode(schema, buffer_span(&in.out), message, memory, budget, why);
    else
        lexer_locate(&in.lexer);
    lexer_free(&in.lexer);
    buffer_free(&in.out);
    return ok;
}

uint32_t json_salvage_uint32(span text, const field_schema *field)
{
    failure ignored;
    reader in = {.lexer = lexer_over(text, &ignored), .why = &ignored};
    json_lexer *lexer = &in.lexer;
    uint64_t value = 0;
    while (lexer_advance(lexer) && lexer->token != TOKEN_END) {
        if (in.depth == 1 && lexer->token == TOKEN_STRING &&
            span_is(lexer->value, field->json_name) && pass_colon(&in) &&
            parse_unsigned(lexer->value, &value))
            break;
        in.depth += (lexer->token == '{' || lexer->token == '[') -
                    (lexer->token == '}' || lexer->token == ']');
    }
    lexer_free(lexer);
    return value <= UINT32_MAX ? (uint32_t)value : 0;
}
