/// Symmetric matrices, stored as the rows of their lower triangle.
#ifndef RW_CORE_SYMMETRIC_H
#define RW_CORE_SYMMETRIC_H

#include "core/map.h"
#include "core/memory.h"
#include "rotorwire/tables.h"

/// How many entries a matrix of this many rows has.
#define RW_TRIANGLE(rows) ((rows) * ((rows) + 1) / 2)

/// Where (a, b) and (b, a) live. It does not depend on the size, so growing moves no entry.
static inline size_t rw_symmetric_index(size_t a, size_t b)
{
    return a > b ? RW_TRIANGLE(a) + b : RW_TRIANGLE(b) + a;
}

/// A matrix with only `cell_size` set is empty. It is then used in one of two ways. A dense one is
/// grown by rows, and stores every cell at its index. A sparse one has any number of rows, and
/// stores only the cells that are set, which it finds by their index.
typedef struct rw_symmetric {
    unsigned char *cells;
    size_t cell_size;
    uint32_t rows, row_capacity; ///< if dense
    RW_ARRAY(rw_table_cell) set; ///< if sparse, which cell each of `cells` is
    rw_map slots;                ///< from a cell's index to its slot in both
} rw_symmetric;

void rw_symmetric_free(rw_symmetric *matrix);

rw_symmetric rw_symmetric_copy(const rw_symmetric *matrix);

// Dense.

/// Appends rows of zeroed cells until there are this many.
void rw_symmetric_grow(rw_symmetric *matrix, uint32_t rows);

static inline void *rw_symmetric_at(const rw_symmetric *matrix, uint32_t a, uint32_t b)
{
    return matrix->cells + rw_symmetric_index(a, b) * matrix->cell_size;
}

// Sparse.

/// NULL unless the cell is set.
static inline const void *rw_symmetric_find(const rw_symmetric *matrix, uint32_t a, uint32_t b)
{
    uint32_t slot =
        matrix->set.count > 0 ? rw_map_get(&matrix->slots, rw_symmetric_index(a, b)) : RW_NONE;
    return slot != RW_NONE ? matrix->cells + slot * matrix->cell_size : NULL;
}

/// A NULL value unsets the cell.
void rw_symmetric_set(rw_symmetric *matrix, uint32_t a, uint32_t b, const void *value);

/// Counts the cells that are set. Unless `cells` is NULL, it also writes them there, by index.
uint32_t rw_symmetric_list(const rw_symmetric *matrix, rw_table_cell *cells);

#endif
