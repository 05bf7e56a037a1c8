#include "core/serializer.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"

bool rw_serializer_require(rw_serializer *stream, bool condition, const char *error)
{
    if (!condition && !stream->error)
        stream->error = error;
    return !stream->error;
}

static uint32_t read_word(rw_serializer *stream)
{
    if (!rw_serializer_require(stream, stream->size - stream->at >= 4, "ends too early"))
        return 0;
    uint32_t value = 0;
    for (int i = 0; i < 4; i++)
        value |= (uint32_t)stream->source[stream->at++] << 8 * i;
    return value;
}

uint32_t rw_serialize_word(rw_serializer *stream, uint32_t value)
{
    if (stream->source)
        return read_word(stream);
    if (stream->at == stream->size) {
        stream->size = 2 * stream->size + 1024;
        stream->written = rw_reallocate(stream->written, stream->size);
    }
    for (int i = 0; i < 4; i++)
        stream->written[stream->at++] = (unsigned char)(value >> 8 * i);
    return value;
}

bool rw_serialize_constant(rw_serializer *stream, uint32_t value, const char *error)
{
    return rw_serializer_require(stream, rw_serialize_word(stream, value) == value, error);
}

void rw_serialize_floats(rw_serializer *stream, void *floats, size_t size)
{
    for (char *next = floats; next < (char *)floats + size; next += sizeof(float)) {
        union {
            uint32_t bits;
            float number;
        } value;
        memcpy(&value, next, sizeof value);
        value.bits = rw_serialize_word(stream, value.bits);
        if (stream->source && rw_serializer_require(stream, isfinite(value.number),
                                                    "holds a number that is not finite"))
            memcpy(next, &value, sizeof value);
    }
}
