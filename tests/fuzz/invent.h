/// Random protobuf fields. Most values are such as a small world accepts, and a few lie at or past
/// the limits.
#ifndef TESTS_FUZZ_INVENT_H
#define TESTS_FUZZ_INVENT_H

#include "proto/schema.h"

float invent_float(void);

/// Appends the field's key and a value: for a list of numbers all of it, for another list an item.
void invent_field(const field_schema *field, buffer *out);

/// Appends the key of a field that has a length, and its content.
void write_delimited(uint32_t number, span content, buffer *out);

#endif
