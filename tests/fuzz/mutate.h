/// Changes one field somewhere in a message, as its schema allows. Each function appends the
/// result, or fails if the input is no such message.
#ifndef TESTS_FUZZ_MUTATE_H
#define TESTS_FUZZ_MUTATE_H

#include "proto/schema.h"

bool mutate_protobuf(const message_schema *schema, span bytes, buffer *out);
bool mutate_json(const message_schema *schema, span text, buffer *out);

/// Appends the bytes, changed by one of libFuzzer's own mutations.
void mutate_bytes(span bytes, buffer *out);

#endif
