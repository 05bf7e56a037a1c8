/// Proto3 JSON, by the schema's tables.
#ifndef SERVER_PROTO_JSON_H
#define SERVER_PROTO_JSON_H

#include "base/failure.h"
#include "base/memory.h"
#include "proto/schema.h"

/// Transcodes to protobuf and decodes that: see protobuf_decode. Beyond proto3 JSON it takes a
/// byte-order mark, comments, trailing commas, enums in any case and bare arrays for vectors.
bool json_decode(const message_schema *schema, span text, void *message, arena *memory,
                 size_t budget, failure *why);

/// Writes one line. Empty lists and strings are left out; zeros and false are not.
void json_encode(const message_schema *schema, const void *message, buffer *out);

/// The same without the braces, for the fields with numbers from `first` to before `end`.
void json_encode_fields(const message_schema *schema, const void *message, uint32_t first,
                        uint32_t end, buffer *out);

void json_encode_string(span text, buffer *out);

/// The field that a key names, in either spelling, or NULL.
const field_schema *json_find_key(const message_schema *schema, span key);

/// Finds a uint32 field of the outermost object in text that may be wrong or cut short. 0 if it
/// cannot.
uint32_t json_salvage_uint32(span text, const field_schema *field);

#endif
