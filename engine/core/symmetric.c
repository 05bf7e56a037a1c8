#include "core/symmetric.h"

#include <string.h>

static size_t bytes_of(const rw_symmetric *matrix, size_t rows)
{
    return RW_TRIANGLE(rows) * matrix->cell_size;
}

void rw_symmetric_grow(rw_symmetric *matrix, uint32_t rows)
{
    if (rows <= matrix->rows)
        return;
    if (rows > matrix->row_capacity) {
        matrix->row_capacity = matrix->rows > 0 ? rw_padded_capacity(rows) : rows;
        matrix->cells = rw_reallocate(matrix->cells, bytes_of(matrix, matrix->row_capacity));
    }
    size_t used = bytes_of(matrix, matrix->rows);
    memset(matrix->cells + used, 0, bytes_of(matrix, rows) - used);
    matrix->rows = rows;
}

void rw_symmetric_free(rw_symmetric *matrix)
{
    rw_free(matrix->cells);
    rw_free(matrix->set.items);
    rw_map_free(&matrix->slots);
}

rw_symmetric rw_symmetric_copy(const rw_symmetric *matrix)
{
    uint32_t count = matrix->set.count;
    return (rw_symmetric){
        .cells = rw_copy(matrix->cells, bytes_of(matrix, matrix->rows) + count * matrix->cell_size),
        .cell_size = matrix->cell_size,
        .rows = matrix->rows,
        .row_capacity = matrix->rows,
        .set = {rw_copy(matrix->set.items, count * sizeof(rw_table_cell)), count, count},
        .slots = rw_map_copy(&matrix->slots),
    };
}

static size_t index_of(rw_table_cell cell)
{
    return rw_symmetric_index(cell.a, cell.b);
}

static unsigned char *stored_at(const rw_symmetric *matrix, uint32_t slot)
{
    return matrix->cells + slot * matrix->cell_size;
}

static uint32_t add_slot(rw_symmetric *matrix, rw_table_cell cell)
{
    uint32_t slot = matrix->set.count, capacity = matrix->set.capacity;
    *rw_append(&matrix->set) = cell;
    if (matrix->set.capacity != capacity)
        matrix->cells = rw_reallocate(matrix->cells, matrix->set.capacity * matrix->cell_size);
    rw_map_set(&matrix->slots, index_of(cell), slot);
    return slot;
}

/// The last cell moves into the gap.
static void remove_slot(rw_symmetric *matrix, uint32_t slot)
{
    rw_table_cell removed = matrix->set.items[slot], last = rw_pop(&matrix->set);
    matrix->set.items[slot] = last;
    memmove(stored_at(matrix, slot), stored_at(matrix, matrix->set.count), matrix->cell_size);
    rw_map_set(&matrix->slots, index_of(last), slot);
    rw_map_remove(&matrix->slots, index_of(removed));
}

void rw_symmetric_set(rw_symmetric *matrix, uint32_t a, uint32_t b, const void *value)
{
    rw_table_cell cell = {a < b ? a : b, a < b ? b : a};
    uint32_t slot = rw_map_get(&matrix->slots, index_of(cell));
    if (value) {
        slot = slot != RW_NONE ? slot : add_slot(matrix, cell);
        memcpy(stored_at(matrix, slot), value, matrix->cell_size);
    } else if (slot != RW_NONE) {
        remove_slot(matrix, slot);
    }
}

static int compare_cells(const void *a, const void *b)
{
    return RW_COMPARE(index_of(*(const rw_table_cell *)a), index_of(*(const rw_table_cell *)b));
}

uint32_t rw_symmetric_list(const rw_symmetric *matrix, rw_table_cell *cells)
{
    if (cells && matrix->set.count > 0) {
        memcpy(cells, matrix->set.items, matrix->set.count * sizeof *cells);
        qsort(cells, matrix->set.count, sizeof *cells, compare_cells);
    }
    return matrix->set.count;
}
