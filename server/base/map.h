/// A hash map from byte strings to values of one size, over uthash. The caller does the locking.
///
/// It iterates in the order of insertion, or in that of the last map_sort, and never in that of the
/// hashes. So deterministic code may use it.
#ifndef SERVER_BASE_MAP_H
#define SERVER_BASE_MAP_H

#include <stdint.h>

#include "base/buffer.h"

/// A map of all zeros is empty and ready. An empty map holds no memory.
typedef struct map {
    struct map_entry *entries;
    bool is_sorted;
} map;

/// A variable as a key. It must have no padding. For a text, use span_of.
#define MAP_KEY(variable) ((span){(const char *)&(variable), sizeof(variable)})

/// Makes the hashes unpredictable, so that no choice of keys makes a map slow. Call it before any
/// map has an entry.
void map_set_hash_seed(uint64_t seed);

/// NULL if there is none.
void *map_find(const map *self, span key);

/// Adds a zeroed value unless there is one. A value keeps its address until it is removed.
void *map_ensure(map *self, span key, size_t value_size);

/// Frees a value of this map. Takes NULL too.
void map_remove(map *self, void *value);

size_t map_count(const map *self);

/// The map's copy of a value's key, with a 0 after it.
const char *map_key(const void *value);

/// Sorts the values, unless none was added since the last time. So a map has one such order.
void map_sort(map *self, int (*compare)(const void *a, const void *b));

/// For map_sort, if the keys are texts.
int map_compare_keys(const void *a, const void *b);

/// These give NULL at the end, and map_next takes NULL too.
void *map_first(const map *self);
void *map_next(const void *value);

/// The body may remove `each`, but no other value.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and a name
#define MAP_EACH(type, each, self)                                                                 \
    for (__typeof__(type) *each = map_first(self), *each##_next = map_next(each); each;            \
         each = each##_next, each##_next = map_next(each))
// NOLINTEND(bugprone-macro-parentheses)

/// Leaves the map empty and ready.
void map_free(map *self);

#endif
