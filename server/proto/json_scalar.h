/// One JSON token as one protobuf value.
#ifndef SERVER_PROTO_JSON_SCALAR_H
#define SERVER_PROTO_JSON_SCALAR_H

#include "proto/json_lexer.h"
#include "proto/schema.h"

/// Appends the current token, without a tag, as a value of a field that is not a message.
bool json_transcode_scalar(json_lexer *lexer, const field_schema *field, buffer *out);

#endif
