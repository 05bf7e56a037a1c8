/// An encoded ServerMessage. It never changes, so any number of clients and threads can share it.
#ifndef SERVER_HOST_FRAME_H
#define SERVER_HOST_FRAME_H

#include <stdatomic.h>

#include "messages.h"

typedef enum encoding {
    ENCODING_PROTOBUF,
    ENCODING_JSON,
    ENCODING_COUNT,
} encoding;

typedef struct frame {
    atomic_uint references;
    encoding encoding;
    buffer bytes;
} frame;

/// The caller holds the one reference.
frame *frame_encode(const msg_ServerMessage *message, encoding format);

/// The same, for a frame's message with the fields of `more` added. That is of the same kind, and
/// has only the fields from the scalar `key` on, which the frame's does not have.
frame *frame_extend(const frame *base, const msg_ServerMessage *more, const char *key);

/// The same, for bytes that are encoded already. It takes them over.
frame *frame_of_bytes(buffer bytes, encoding format);

frame *frame_retain(frame *shared);

/// Takes NULL too.
void frame_release(frame *shared);

/// The bytes of all frames of the process.
size_t frame_total_size(void);

#endif
