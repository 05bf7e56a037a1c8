/// Protobuf bytes to and from the generated structs, through nanopb.
#ifndef SERVER_PROTO_PROTOBUF_H
#define SERVER_PROTO_PROTOBUF_H

#include "base/failure.h"
#include "base/memory.h"
#include "proto/schema.h"

/// Fills `message`, whose lists and strings go into `memory`. What comes out has valid UTF-8, known
/// enum values and finite numbers. `budget` bounds the bytes that the lists' items may take.
bool protobuf_decode(const message_schema *schema, span bytes, void *message, arena *memory,
                     size_t budget, failure *why);

void protobuf_encode(const message_schema *schema, const void *message, buffer *out);

/// Appends a field whose value is a message that is encoded already.
void protobuf_append_field(uint32_t number, span bytes, buffer *out);

/// Whether every field is absent.
bool protobuf_is_empty(const message_schema *schema, const void *message);

/// Finds a uint32 field in bytes that may be damaged or cut short. 0 if it cannot.
uint32_t protobuf_salvage_uint32(span bytes, const field_schema *field);

/// An output stream that appends to a buffer, and so cannot fail.
pb_ostream_t protobuf_stream(buffer *out);

/// The generated code calls this to read or write each list, string and bytes field.
bool protobuf_transfer(pb_istream_t *in, pb_ostream_t *out, const pb_field_t *at,
                       const field_schema *field);

#endif
