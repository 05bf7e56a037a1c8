#include "host/frame.h"

#include <stdlib.h>

#include "codec/json.h"
#include "codec/protobuf.h"

static atomic_size_t total_size;

frame *frame_encode(const msg_ServerMessage *message, encoding format)
{
    buffer bytes = {0};
    if (format == ENCODING_JSON)
        json_encode(&msg_ServerMessage_schema, message, &bytes);
    else
        protobuf_encode(&msg_ServerMessage_schema, message, &bytes);
    return frame_adopt(bytes, format);
}

frame *frame_adopt(buffer bytes, encoding format)
{
    total_size += bytes.size;
    frame *encoded = allocate(sizeof *encoded);
    atomic_init(&encoded->references, 1);
    encoded->encoding = format;
    encoded->bytes = (buffer){reallocate(bytes.data, bytes.size), bytes.size, bytes.size};
    return encoded;
}

frame *frame_retain(frame *shared)
{
    atomic_fetch_add(&shared->references, 1);
    return shared;
}

void frame_release(frame *shared)
{
    if (shared && atomic_fetch_sub(&shared->references, 1) == 1) {
        total_size -= shared->bytes.size;
        buffer_free(&shared->bytes);
        free(shared);
    }
}

size_t frame_total_size(void)
{
    return total_size;
}
