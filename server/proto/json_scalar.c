#include "proto/json_scalar.h"

#include <math.h>
#include <pb_encode.h>
#include <strings.h>

#include "proto/base64.h"
#include "proto/number.h"
#include "proto/protobuf.h"

static bool must_be(json_lexer *lexer, const char *expectation)
{
    return lexer_unexpected(lexer, expectation, "is");
}

static bool write_varint(buffer *out, uint64_t value)
{
    pb_ostream_t stream = protobuf_stream(out);
    return pb_encode_varint(&stream, value);
}

static bool write_text(buffer *out, span text)
{
    pb_ostream_t stream = protobuf_stream(out);
    return pb_encode_string(&stream, (const pb_byte_t *)text.data, text.size);
}

static bool transcode_bool(json_lexer *lexer, buffer *out)
{
    bool value = span_is(lexer->value, "true");
    if (lexer->token != TOKEN_WORD || !(value || span_is(lexer->value, "false")))
        return must_be(lexer, "must be true or false");
    return write_varint(out, value);
}

/// Like every number, it may stand in quotes.
static bool transcode_real(json_lexer *lexer, field_type type, buffer *out)
{
    float narrow = 0;
    double wide = 0;
    if (!(type == FIELD_FLOAT ? parse_float(lexer->value, &narrow)
                              : parse_double(lexer->value, &wide)))
        return must_be(lexer, "must be a finite number");
    if (isinf(narrow) || isinf(wide))
        return must_be(lexer, "must be small enough to stay finite");
    pb_ostream_t stream = protobuf_stream(out);
    return type == FIELD_FLOAT ? pb_encode_fixed32(&stream, &narrow)
                               : pb_encode_fixed64(&stream, &wide);
}

static bool transcode_unsigned(json_lexer *lexer, field_type type, buffer *out)
{
    uint64_t value = 0;
    if (parse_unsigned(lexer->value, &value) && (type == FIELD_UINT64 || value <= UINT32_MAX))
        return write_varint(out, value);
    return must_be(lexer, type == FIELD_UINT64
                              ? "must be a whole number from 0 to 18446744073709551615"
                              : "must be a whole number from 0 to 4294967295");
}

static bool transcode_int32(json_lexer *lexer, buffer *out)
{
    int32_t value = 0;
    return parse_int32(lexer->value, &value)
               ? write_varint(out, (uint64_t)value)
               : must_be(lexer, "must be a whole number that fits in 32 bits");
}

static bool transcode_enum(json_lexer *lexer, const enum_schema *schema, buffer *out)
{
    span text = lexer->value;
    int32_t number = 0;
    if (parse_int32(text, &number) && schema_enum_name(schema, number))
        return write_varint(out, (uint64_t)number);
    for (size_t i = 0; lexer->token == TOKEN_STRING && i < schema->count; i++) {
        const enum_value *value = &schema->values[i];
        if (strlen(value->name) == text.size && strncasecmp(value->name, text.data, text.size) == 0)
            return write_varint(out, (uint64_t)value->number);
    }
    buffer expectation = {0};
    buffer_append_text(&expectation, lexer->token == TOKEN_STRING ? "must be one of "
                                                                  : "must be a string, one of ");
    schema_list_enum(schema, &expectation);
    must_be(lexer, expectation.data);
    buffer_free(&expectation);
    return false;
}

static bool transcode_bytes(json_lexer *lexer, buffer *out)
{
    buffer bytes = {0};
    bool ok = lexer->token == TOKEN_STRING && base64_decode(lexer->value, &bytes)
                  ? write_text(out, buffer_span(&bytes))
                  : must_be(lexer, "must be a string of base64");
    buffer_free(&bytes);
    return ok;
}

bool json_transcode_scalar(json_lexer *lexer, const field_schema *field, buffer *out)
{
    switch (field->type) {
    case FIELD_BOOL:
        return transcode_bool(lexer, out);
    case FIELD_UINT32:
    case FIELD_UINT64:
        return transcode_unsigned(lexer, field->type, out);
    case FIELD_INT32:
        return transcode_int32(lexer, out);
    case FIELD_ENUM:
        return transcode_enum(lexer, field->enumeration, out);
    case FIELD_FLOAT:
    case FIELD_DOUBLE:
        return transcode_real(lexer, field->type, out);
    case FIELD_BYTES:
        return transcode_bytes(lexer, out);
    default:
        return lexer->token == TOKEN_STRING ? write_text(out, lexer->value)
                                            : must_be(lexer, "must be a string in double quotes");
    }
}
