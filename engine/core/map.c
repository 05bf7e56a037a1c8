#include "core/map.h"

#include <string.h>

#include "core/memory.h"

struct __attribute__((packed, aligned(4))) rw_map_entry {
    uint64_t key;
    uint32_t value; ///< RW_NONE in a vacant entry
};

static uint32_t hash_slot(const rw_map *map, uint64_t key)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    uint64_t mixed = key * golden_ratio;
    mixed = (mixed ^ mixed >> 32) * golden_ratio;
    return (uint32_t)((mixed >> 32) * map->capacity >> 32);
}

static uint32_t after(const rw_map *map, uint32_t slot)
{
    return slot + 1 < map->capacity ? slot + 1 : 0;
}

/// Where the key is, or where it would go.
static uint32_t slot_of(const rw_map *map, uint64_t key)
{
    uint32_t slot = hash_slot(map, key);
    while (map->entries[slot].value != RW_NONE && map->entries[slot].key != key)
        slot = after(map, slot);
    return slot;
}

static void grow(rw_map *map)
{
    rw_map old = *map;
    map->capacity = old.capacity + old.capacity / 2 + 8;
    size_t size = map->capacity * sizeof *map->entries;
    map->entries = memset(rw_reallocate(NULL, size), 0xff, size);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value != RW_NONE)
            map->entries[slot_of(map, old.entries[i].key)] = old.entries[i];
    rw_free(old.entries);
}

uint32_t rw_map_get(const rw_map *map, uint64_t key)
{
    return map->count > 0 ? map->entries[slot_of(map, key)].value : RW_NONE;
}

void rw_map_prefetch(const rw_map *map, uint64_t key)
{
    if (map->count > 0)
        __builtin_prefetch(&map->entries[hash_slot(map, key)]);
}

void rw_map_set(rw_map *map, uint64_t key, uint32_t value)
{
    if (map->count >= map->capacity / 2)
        grow(map);
    rw_map_entry *entry = &map->entries[slot_of(map, key)];
    map->count += entry->value == RW_NONE;
    *entry = (rw_map_entry){key, value};
}

// Later entries move back into the gap, so that no search stops short of them.
void rw_map_remove(rw_map *map, uint64_t key)
{
    uint32_t gap = slot_of(map, key);
    for (uint32_t i = after(map, gap); map->entries[i].value != RW_NONE; i = after(map, i)) {
        uint32_t home = hash_slot(map, map->entries[i].key);
        // Distances wrap around, which keeps their order.
        if (i - home >= i - gap) {
            map->entries[gap] = map->entries[i];
            gap = i;
        }
    }
    map->entries[gap].value = RW_NONE;
    map->count--;
}

uint32_t rw_map_count(rw_map *map, uint64_t key, int change)
{
    uint32_t before = rw_map_get(map, key);
    uint32_t count = (before == RW_NONE ? 0 : before) + (uint32_t)change;
    if (count > 0)
        rw_map_set(map, key, count);
    else if (before != RW_NONE)
        rw_map_remove(map, key);
    return count;
}

rw_map rw_map_copy(const rw_map *map)
{
    return (rw_map){rw_copy(map->entries, map->capacity * sizeof *map->entries), map->count,
                    map->capacity};
}

void rw_map_free(rw_map *map)
{
    rw_free(map->entries);
}
