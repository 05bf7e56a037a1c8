#include "base/map.h"

#include <stdalign.h>
#include <stdlib.h>
#include <xxhash.h>

#include "base/memory.h"

static uint64_t hash_seed;

#define HASH_FUNCTION(key, size, hash)                                                             \
    ((hash) = (unsigned)XXH3_64bits_withSeed(key, size, hash_seed))
#define uthash_malloc(size) allocate(size)
#include <uthash.h>

typedef struct map_entry {
    UT_hash_handle hh;
    alignas(max_align_t) char value[]; ///< and the key after it
} map_entry;

static map_entry *entry_of(const void *value)
{
    return (map_entry *)((const char *)value - offsetof(map_entry, value));
}

static void *value_of(map_entry *entry)
{
    return entry ? entry->value : NULL;
}

void map_set_hash_seed(uint64_t seed)
{
    hash_seed = seed;
}

void *map_find(const map *self, span key)
{
    map_entry *found = NULL;
    HASH_FIND(hh, self->entries, key.data, key.size, found);
    return value_of(found);
}

void *map_ensure(map *self, span key, size_t value_size)
{
    void *found = map_find(self, key);
    if (found)
        return found;
    map_entry *added = allocate(sizeof *added + value_size + key.size + 1);
    const char *key_copy = memcpy(added->value + value_size, key.data, key.size);
    HASH_ADD_KEYPTR(hh, self->entries, key_copy, key.size, added);
    self->is_sorted = false;
    return added->value;
}

void map_remove(map *self, void *value)
{
    if (!value)
        return;
    map_entry *removed = entry_of(value);
    HASH_DELETE(hh, self->entries, removed);
    free(removed);
}

size_t map_count(const map *self)
{
    return HASH_COUNT(self->entries);
}

const char *map_key(const void *value)
{
    return entry_of(value)->hh.key;
}

void map_sort(map *self, int (*compare)(const void *a, const void *b))
{
#define COMPARE_VALUES(a, b) compare((a)->value, (b)->value)
    if (!self->is_sorted)
        HASH_SORT(self->entries, COMPARE_VALUES);
    self->is_sorted = true;
}

int map_compare_keys(const void *a, const void *b)
{
    return strcmp(map_key(a), map_key(b));
}

void *map_first(const map *self)
{
    return value_of(self->entries);
}

void *map_next(const void *value)
{
    return value ? value_of(entry_of(value)->hh.next) : NULL;
}

void map_free(map *self)
{
    map_entry *each = self->entries;
    HASH_CLEAR(hh, self->entries);
    for (map_entry *next; each; each = next) {
        next = each->hh.next;
        free(each);
    }
}
