/// Allocation that never fails, and growable arrays.
#ifndef RW_CORE_MEMORY_H
#define RW_CORE_MEMORY_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include "rotorwire/allocator.h"

/// The index that stands for nothing.
#define RW_NONE UINT32_MAX

enum {
    RW_CACHE_LINE = 64
};

/// Asks for memory that is about to be needed.
static inline void rw_prefetch(const void *memory, size_t size)
{
    for (size_t at = 0; at < size; at += RW_CACHE_LINE)
        __builtin_prefetch((const char *)memory + at);
    __builtin_prefetch((const char *)memory + size - 1);
}

/// Zeroed. Release all that these return with rw_free.
void *rw_allocate(size_t size);

/// Zeroed, and on a cache line of its own.
void *rw_allocate_aligned(size_t size);

void *rw_reallocate(void *memory, size_t size);

void *rw_copy(const void *memory, size_t size);

/// On a cache line of its own, with room for `capacity` bytes of which the rest are zeroed.
void *rw_copy_aligned(const void *memory, size_t size, size_t capacity);

/// NULL for NULL or "".
char *rw_copy_text(const char *text);

/// A capacity of at least `wanted`, with room to grow.
uint32_t rw_padded_capacity(uint32_t wanted);

/// All zeros is an empty array.
#define RW_ARRAY(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

typedef RW_ARRAY(uint32_t) rw_indices;

void *rw_resize_items(void *items, uint32_t *capacity, uint32_t wanted, size_t item_size);

#define rw_resize_(array, wanted)                                                                  \
    (void)((array)->items = rw_resize_items((array)->items, &(array)->capacity, (wanted),          \
                                            sizeof(__typeof__(*(array)->items))))

#define rw_reserve(array, wanted)                                                                  \
    ((wanted) > (array)->capacity ? rw_resize_(array, wanted) : (void)0)

/// Makes room for one more item, and is a pointer to it.
#define rw_append(array) (rw_reserve(array, (array)->count + 1), &(array)->items[(array)->count++])

/// For prefetching: the item so many after this one, or the last.
#define rw_item_ahead(array, index, distance)                                                      \
    ((array)->items[(index) + (distance) < (array)->count ? (index) + (distance)                   \
                                                          : (array)->count - 1])

#define rw_pop(array) ((array)->items[--(array)->count])

/// Empties a scratch array, and gives back what a past burst left it holding.
#define rw_clear_scratch(array)                                                                    \
    ((array)->capacity > 256 + 16 * (size_t)(array)->count ? rw_resize_(array, 128) : (void)0,     \
     (void)((array)->count = 0))

/// For an array that was copied as a struct: gives it items of its own.
#define rw_clone_array(array)                                                                      \
    ((array)->capacity = (array)->count,                                                           \
     (void)((array)->items = (array)->count == 0                                                   \
                                 ? NULL                                                            \
                                 : rw_copy((array)->items,                                         \
                                           (array)->count * sizeof(__typeof__(*(array)->items)))))

/// Drops the items of an array for which a condition fails, and keeps the order of the rest.
#define RW_KEEP_IF(item, array, condition)                                                         \
    do {                                                                                           \
        uint32_t kept = 0;                                                                         \
        for (uint32_t at = 0; at < (array)->count; at++) {                                         \
            __typeof__((array)->items)(item) = &(array)->items[at];                                \
            if (condition)                                                                         \
                (array)->items[kept++] = *(item);                                                  \
        }                                                                                          \
        (array)->count = kept;                                                                     \
    } while (0)

#define rw_sort_from(array, first, compare)                                                        \
    ((array)->count > (first) + 1 ? qsort((array)->items + (first), (array)->count - (first),      \
                                          sizeof(__typeof__(*(array)->items)), compare)            \
                                  : (void)0)

#define rw_sort(array, compare) rw_sort_from(array, 0, compare)

#define RW_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

int rw_compare_indices(const void *a, const void *b);

/// An array whose items keep their index, and whose gaps are filled first.
#define RW_POOL(type)                                                                              \
    struct {                                                                                       \
        type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
        rw_indices free_list;                                                                      \
    }

/// The index of an unused item.
#define rw_pool_alloc(pool)                                                                        \
    ((pool)->free_list.count > 0 ? rw_pop(&(pool)->free_list)                                      \
                                 : (rw_reserve(pool, (pool)->count + 1), (pool)->count++))

#define rw_pool_release(pool, index) (void)(*rw_append(&(pool)->free_list) = (index))

#define rw_pool_size(pool) ((pool)->count - (pool)->free_list.count)

#define rw_clone_pool(pool) (rw_clone_array(pool), rw_clone_array(&(pool)->free_list))

#define rw_pool_free(pool) (rw_free((pool)->items), rw_free((pool)->free_list.items))

#endif
