/// A hash map from 64-bit keys to indices, with linear probing. All zeros is an empty map.
#ifndef RW_CORE_MAP_H
#define RW_CORE_MAP_H

#include <stdint.h>

typedef struct rw_map_entry rw_map_entry;

typedef struct rw_map {
    rw_map_entry *entries;
    uint32_t count, capacity;
} rw_map;

/// One key for (a, b) and (b, a).
static inline uint64_t rw_unordered_key(uint32_t a, uint32_t b)
{
    return a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a;
}

/// RW_NONE if the key is not there.
uint32_t rw_map_get(const rw_map *map, uint64_t key);

/// Asks for the memory in which a key is about to be looked for.
void rw_map_prefetch(const rw_map *map, uint64_t key);

/// The value is not RW_NONE.
void rw_map_set(rw_map *map, uint64_t key, uint32_t value);

/// The key is there.
void rw_map_remove(rw_map *map, uint64_t key);

/// Uses the map as a tally, in which a missing key counts 0. Returns the new count.
uint32_t rw_map_count(rw_map *map, uint64_t key, int change);

rw_map rw_map_copy(const rw_map *map);

void rw_map_free(rw_map *map);

#endif
