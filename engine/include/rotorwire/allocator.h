/// Where the engine gets its memory.
#ifndef ROTORWIRE_ALLOCATOR_H
#define ROTORWIRE_ALLOCATOR_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Any thread of a step may call these. If one returns NULL, the program is aborted.
typedef struct rw_allocator {
    /// `size` is a multiple of `alignment`, which is a power of two up to 64.
    void *(*allocate)(void *context, size_t size, size_t alignment);
    /// As realloc, for memory that needs no more than malloc's alignment. `size` is not 0.
    void *(*reallocate)(void *context, void *memory, size_t size);
    /// As free.
    void (*free)(void *context, void *memory);
    void *context;
} rw_allocator;

/// For the whole process, so call it while there is no world. NULL goes back to the C library's.
/// Qhull still uses that one while it works out a hull.
void rw_set_allocator(const rw_allocator *allocator);

/// Frees what the engine has handed over. Takes NULL too.
void rw_free(void *memory);

#ifdef __cplusplus
}
#endif

#endif
