#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SMALLEST_BLOCK = 512,
    LARGEST_BLOCK = 1 << 20,
};

/// AddressSanitizer sees an overflow within a block only if poisoned bytes follow each allocation.
#ifndef __has_feature
#define __has_feature(name) 0 // NOLINT(bugprone-reserved-identifier)
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define GAP sizeof(double)
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#define GAP 0
#endif

typedef struct arena_block {
    struct arena_block *next;
    size_t size;
    unsigned char bytes[];
} arena_block;

static void *or_abort(void *memory)
{
    if (!memory) {
        fputs("rotorwire: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *allocate(size_t size)
{
    return or_abort(calloc(1, size ? size : 1));
}

void *reallocate(void *memory, size_t size)
{
    return or_abort(realloc(memory, size ? size : 1));
}

static void add_block(arena *memory, size_t needed)
{
    size_t size = memory->size < LARGEST_BLOCK ? memory->size + SMALLEST_BLOCK : LARGEST_BLOCK;
    if (size < needed)
        size = needed;
    arena_block *block = allocate(sizeof *block + size);
    block->next = memory->blocks;
    block->size = size;
    ASAN_POISON_MEMORY_REGION(block->bytes, size);
    *memory = (arena){.blocks = block, .size = memory->size + size};
}

void *arena_allocate(arena *memory, size_t size)
{
    size_t taken = (size + sizeof(double) - 1) / sizeof(double) * sizeof(double) + GAP;
    if (!memory->blocks || memory->blocks->size - memory->used < taken)
        add_block(memory, taken);
    void *result = memory->blocks->bytes + memory->used;
    memory->used += taken;
    ASAN_UNPOISON_MEMORY_REGION(result, size);
    return result;
}

void *arena_copy(arena *memory, const void *source, size_t size)
{
    return size ? memcpy(arena_allocate(memory, size), source, size) : NULL;
}

char *arena_copy_text(arena *memory, const char *text)
{
    return text ? arena_copy(memory, text, strlen(text) + 1) : NULL;
}

void arena_free(arena *memory)
{
    while (memory->blocks) {
        arena_block *block = memory->blocks;
        memory->blocks = block->next;
        free(block);
    }
    *memory = (arena){0};
}
