/// An encoded ServerMessage. It never changes, so any number of clients and threads can share it.
#ifndef SERVER_PROTO_MESSAGE_H
#define SERVER_PROTO_MESSAGE_H

#include <stdatomic.h>

#include "messages.h"

typedef enum encoding {
    ENCODING_PROTOBUF,
    ENCODING_JSON,
    ENCODING_COUNT,
} encoding;

typedef struct message_buffer {
    atomic_uint references;
    encoding encoding;
    buffer bytes;
} message_buffer;

/// The caller holds the one reference.
message_buffer *message_encode(const msg_ServerMessage *message, encoding format);

/// The same, for a frame's message with the fields of `more` added. That is of the same kind, and
/// has only the fields from the scalar `key` on, which the frame's does not have.
message_buffer *message_extend(const message_buffer *base, const msg_ServerMessage *more,
                               const char *key);

/// The same, for bytes that are encoded already. It takes them over.
message_buffer *message_from_bytes(buffer bytes, encoding format);

message_buffer *message_retain(message_buffer *shared);

/// Takes NULL too.
void message_release(message_buffer *shared);

/// The bytes of all frames of the process.
size_t message_total_size(void);

#endif
