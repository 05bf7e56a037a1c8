/// One JSON token as one protobuf value.
#ifndef SERVER_CODEC_JSON_SCALAR_H
#define SERVER_CODEC_JSON_SCALAR_H

#include "codec/json_lexer.h"
#include "codec/schema.h"

/// Appends the current token, without a tag, as a value of a field that is not a message.
bool json_transcode_scalar(json_lexer *lexer, const field_schema *field, buffer *out);

#endif
