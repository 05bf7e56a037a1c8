#include "core/memory.h"

#include <stdio.h>
#include <string.h>

static void *or_abort(void *memory)
{
    if (!memory) {
        (void)fputs("rotorwire: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *rw_allocate(size_t size)
{
    return or_abort(calloc(1, size > 0 ? size : 1));
}

void *rw_allocate_aligned(size_t size)
{
    size = (size / RW_CACHE_LINE + 1) * RW_CACHE_LINE;
    return memset(or_abort(aligned_alloc(RW_CACHE_LINE, size)), 0, size);
}

void *rw_reallocate(void *memory, size_t size)
{
    return or_abort(realloc(memory, size > 0 ? size : 1));
}

void *rw_copy(const void *memory, size_t size)
{
    void *copy = rw_reallocate(NULL, size);
    return size > 0 ? memcpy(copy, memory, size) : copy;
}

void *rw_copy_aligned(const void *memory, size_t size, size_t capacity)
{
    void *copy = rw_allocate_aligned(capacity);
    return size > 0 ? memcpy(copy, memory, size) : copy;
}

char *rw_copy_text(const char *text)
{
    return text && *text ? rw_copy(text, strlen(text) + 1) : NULL;
}

// A small factor wastes little, and growing still costs a constant time an item.
uint32_t rw_padded_capacity(uint32_t wanted)
{
    return wanted + wanted / 16 + 3;
}

void *rw_resize_items(void *items, uint32_t *capacity, uint32_t wanted, size_t item_size)
{
    *capacity = rw_padded_capacity(wanted);
    return rw_reallocate(items, *capacity * item_size);
}

int rw_compare_indices(const void *a, const void *b)
{
    return RW_COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}
