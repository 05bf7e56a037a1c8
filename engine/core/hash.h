/// Hashes that chain: each takes the hash so far.
#ifndef RW_CORE_HASH_H
#define RW_CORE_HASH_H

#include <stddef.h>
#include <stdint.h>

uint64_t rw_hash_bytes(uint64_t hash, const void *bytes, size_t size);

uint64_t rw_hash_integer(uint64_t hash, uint64_t value);

/// Of an object that holds only floats. The two zeros count as one.
uint64_t rw_hash_floats(uint64_t hash, const void *floats, size_t size);

#endif
