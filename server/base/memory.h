/// Heap memory, and arenas for what is freed together. Running out aborts, as in the engine.
#ifndef SERVER_BASE_MEMORY_H
#define SERVER_BASE_MEMORY_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/// Zeroed. The caller frees it.
void *allocate(size_t size);

void *reallocate(void *memory, size_t size);

/// An arena of all zeros is empty and ready.
typedef struct arena {
    struct arena_block *blocks;
    size_t used; ///< of the first block
    size_t size; ///< of all blocks
} arena;

/// Zeroed, and aligned for pointers and doubles. It lasts until arena_free.
void *arena_allocate(arena *memory, size_t size);

void *arena_copy(arena *memory, const void *source, size_t size);

char *arena_copy_text(arena *memory, const char *text);

/// Leaves the arena empty and ready.
void arena_free(arena *memory);

#endif
