#include "core/symmetric.h"

#include <string.h>

#include "core/memory.h"

static size_t bytes_of(const rw_symmetric *matrix, size_t rows)
{
    return RW_TRIANGLE(rows) * matrix->cell_size;
}

void rw_symmetric_grow(rw_symmetric *matrix, uint32_t rows)
{
    if (rows <= matrix->rows)
        return;
    if (rows > matrix->row_capacity) {
        matrix->row_capacity = matrix->rows > 0 ? rw_roomy(rows) : rows;
        matrix->cells = rw_reallocate(matrix->cells, bytes_of(matrix, matrix->row_capacity));
    }
    size_t used = bytes_of(matrix, matrix->rows);
    memset(matrix->cells + used, 0, bytes_of(matrix, rows) - used);
    matrix->rows = rows;
}

void rw_symmetric_free(rw_symmetric *matrix)
{
    free(matrix->cells);
}
