/// Base64, as proto3 JSON uses it for bytes.
#ifndef SERVER_PROTO_BASE64_H
#define SERVER_PROTO_BASE64_H

#include "base/buffer.h"

/// Writes the standard alphabet, padded.
void base64_encode(span bytes, buffer *out);

/// Takes the standard and the URL alphabet, padded or not.
bool base64_decode(span text, buffer *out);

#endif
