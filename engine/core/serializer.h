/// Little-endian 32-bit words, written or read by the same calls, so that the two cannot disagree.
#ifndef RW_CORE_SERIALIZER_H
#define RW_CORE_SERIALIZER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// All zeros is a serializer that writes.
typedef struct rw_serializer {
    const unsigned char *source; ///< NULL when writing
    unsigned char *written;
    size_t size; ///< of the source, or the room for writing
    size_t at;
    uint32_t version;  ///< of the format, for its users
    const char *error; ///< the first; from then on nothing is read
} rw_serializer;

/// Records an error unless the condition holds. Returns true if there has been no error.
bool rw_serializer_require(rw_serializer *stream, bool condition, const char *error);

/// Writes the value and returns it, or returns the one read.
uint32_t rw_serialize_word(rw_serializer *stream, uint32_t value);

/// A value that must read back as it is.
bool rw_serialize_constant(rw_serializer *stream, uint32_t value, const char *error);

/// Of an object that holds only floats. One that is not finite is an error.
void rw_serialize_floats(rw_serializer *stream, void *floats, size_t size);

#define RW_SERIALIZE_FLOATS(stream, object) rw_serialize_floats(stream, &(object), sizeof(object))

#endif
