/// What nanopb does not check, or refuses without saying where.
#ifndef SERVER_PROTO_WIRE_CHECK_H
#define SERVER_PROTO_WIRE_CHECK_H

#include "base/failure.h"
#include "proto/schema.h"

/// Checks framing, wire types, nesting, text, enum values, ranges and that numbers are finite, and
/// that the items of all lists fit in `budget` bytes once decoded. Unknown fields are passed over.
bool wire_check(const message_schema *schema, span bytes, size_t budget, failure *why);

#endif
