#include "proto/list.h"

#include <stdlib.h>

/// A list's capacity is not stored: it is the count, rounded up to a power of two.
static size_t capacity_for(size_t count)
{
    return count <= 1 ? count : (size_t)2 << (63 - __builtin_clzll(count - 1));
}

void *list_extend(any_list *list, size_t count, size_t item_size, arena *memory)
{
    size_t total = list->count + count;
    if (!list->items || total > capacity_for(list->count)) {
        char *items = arena_allocate(memory, capacity_for(total) * item_size);
        if (list->items)
            memcpy(items, list->items, list->count * item_size);
        list->items = items;
    }
    char *added = list->items + list->count * item_size;
    list->count = total;
    return added;
}

static int compare_ids(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

void ids_sort(uint32_list ids)
{
    if (ids.count > 0)
        qsort(ids.items, ids.count, sizeof *ids.items, compare_ids);
}

bool ids_hold(uint32_list ids, uint32_t id)
{
    return ids.count > 0 && bsearch(&id, ids.items, ids.count, sizeof id, compare_ids);
}
