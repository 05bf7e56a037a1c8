/// Symmetric matrices, stored as the rows of their lower triangle.
#ifndef RW_CORE_SYMMETRIC_H
#define RW_CORE_SYMMETRIC_H

#include <stddef.h>
#include <stdint.h>

/// How many entries a matrix of this many rows has.
#define RW_TRIANGLE(rows) ((rows) * ((rows) + 1) / 2)

/// Where (a, b) and (b, a) live. It does not depend on the size, so growing moves no entry.
static inline size_t rw_symmetric_index(size_t a, size_t b)
{
    return a > b ? RW_TRIANGLE(a) + b : RW_TRIANGLE(b) + a;
}

/// A growable matrix. One with only `cell_size` set is empty.
typedef struct rw_symmetric {
    unsigned char *cells;
    size_t cell_size;
    uint32_t rows, row_capacity;
} rw_symmetric;

/// Appends rows of zeroed cells until there are this many.
void rw_symmetric_grow(rw_symmetric *matrix, uint32_t rows);

void rw_symmetric_free(rw_symmetric *matrix);

static inline void *rw_symmetric_at(const rw_symmetric *matrix, uint32_t a, uint32_t b)
{
    return matrix->cells + rw_symmetric_index(a, b) * matrix->cell_size;
}

#endif
