#include "core/hash.h"

#include <string.h>
#include <xxhash.h>

uint64_t rw_hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    return XXH3_64bits_withSeed(bytes, size, hash);
}

uint64_t rw_hash_integer(uint64_t hash, uint64_t value)
{
    return rw_hash_bytes(hash, &value, sizeof value);
}

uint64_t rw_hash_floats(uint64_t hash, const void *floats, size_t size)
{
    float chunk[64];
    for (size_t done = 0; done < size; done += sizeof chunk) {
        size_t bytes = size - done < sizeof chunk ? size - done : sizeof chunk;
        memcpy(chunk, (const char *)floats + done, bytes);
        for (size_t i = 0; i < bytes / sizeof(float); i++)
            chunk[i] += 0.0f; // -0 + 0 is +0
        hash = rw_hash_bytes(hash, chunk, bytes);
    }
    return hash;
}
