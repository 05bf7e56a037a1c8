#include "core/memory.h"

#include <stdalign.h>
#include <stdio.h>
#include <string.h>

static void *allocate_by_default(void *context, size_t size, size_t alignment)
{
    (void)context;
    return alignment > alignof(max_align_t) ? aligned_alloc(alignment, size) : malloc(size);
}

static void *reallocate_by_default(void *context, void *memory, size_t size)
{
    (void)context;
    return realloc(memory, size);
}

static void free_by_default(void *context, void *memory)
{
    (void)context;
    free(memory);
}

#define DEFAULT_ALLOCATOR allocate_by_default, reallocate_by_default, free_by_default, NULL

static rw_allocator current = {DEFAULT_ALLOCATOR};

void rw_set_allocator(const rw_allocator *allocator)
{
    current = allocator ? *allocator : (rw_allocator){DEFAULT_ALLOCATOR};
}

void rw_free(void *memory)
{
    if (memory)
        current.free(current.context, memory);
}

static void *or_abort(void *memory)
{
    if (!memory) {
        (void)fputs("rotorwire: out of memory\n", stderr);
        abort();
    }
    return memory;
}

/// Begins with `size` bytes of `source`, and goes on with zeros.
static void *allocate_with(const void *source, size_t size, size_t capacity, size_t alignment)
{
    capacity = capacity > 0 ? (capacity + alignment - 1) & ~(alignment - 1) : alignment;
    char *memory = or_abort(current.allocate(current.context, capacity, alignment));
    if (size > 0)
        memcpy(memory, source, size);
    memset(memory + size, 0, capacity - size);
    return memory;
}

void *rw_allocate(size_t size)
{
    return allocate_with(NULL, 0, size, alignof(max_align_t));
}

void *rw_allocate_aligned(size_t size)
{
    return allocate_with(NULL, 0, size, RW_CACHE_LINE);
}

void *rw_reallocate(void *memory, size_t size)
{
    return or_abort(current.reallocate(current.context, memory, size > 0 ? size : 1));
}

void *rw_copy(const void *memory, size_t size)
{
    void *copy = rw_reallocate(NULL, size);
    return size > 0 ? memcpy(copy, memory, size) : copy;
}

void *rw_copy_aligned(const void *memory, size_t size, size_t capacity)
{
    return allocate_with(memory, size, capacity, RW_CACHE_LINE);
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
