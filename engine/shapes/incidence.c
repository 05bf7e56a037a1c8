#include "shapes/incidence.h"

rw_incidence rw_incidence_make(uint32_t rows, uint32_t columns)
{
    uint32_t words = (columns + 63) / 64;
    return (rw_incidence){rows, columns, words,
                          rw_allocate(((size_t)rows * words + 1) * sizeof(uint64_t))};
}

uint32_t rw_count_common(const rw_incidence *m, const uint32_t *rows, uint32_t count)
{
    uint32_t total = 0;
    for (uint32_t w = 0; w < m->words; w++) {
        uint64_t common = UINT64_MAX;
        for (uint32_t k = 0; k < count && common; k++)
            common &= rw_incidence_row(m, rows[k])[w];
        total += common ? (uint32_t)__builtin_popcountll(common) : 0;
    }
    return total;
}

static void list_common(const rw_incidence *m, uint32_t a, uint32_t b, rw_indices *columns)
{
    columns->count = 0;
    const uint64_t *row_a = rw_incidence_row(m, a), *row_b = rw_incidence_row(m, b);
    for (uint32_t w = 0; w < m->words; w++)
        for (uint64_t common = row_a[w] & row_b[w]; common; common &= common - 1)
            *rw_append(columns) = 64 * w + (uint32_t)__builtin_ctzll(common);
}

static bool is_part_of(const rw_incidence *m, uint32_t a, uint32_t b)
{
    const uint64_t *row_a = rw_incidence_row(m, a), *row_b = rw_incidence_row(m, b);
    for (uint32_t w = 0; w < m->words; w++)
        if (row_a[w] & ~row_b[w])
            return false;
    return true;
}

/// `rows` lists those to take, or is NULL for the first `count`.
static rw_incidence transpose_rows(const rw_incidence *m, const uint32_t *rows, uint32_t count)
{
    rw_incidence transposed = rw_incidence_make(m->columns, count);
    for (uint32_t k = 0; k < count; k++)
        for (uint32_t column = 0; column < m->columns; column++)
            if (rw_incident(m, rows ? rows[k] : k, column))
                rw_incidence_set(&transposed, column, k);
    return transposed;
}

rw_incidence rw_transpose(const rw_incidence *m)
{
    return transpose_rows(m, NULL, m->rows);
}

void rw_transpose_maximal(rw_incidence *m, rw_indices *kept)
{
    for (uint32_t a = 0; a < m->rows; a++) {
        bool maximal = true; // of equal rows, the first
        for (uint32_t b = 0; b < m->rows && maximal; b++)
            maximal = !is_part_of(m, a, b) || (a <= b && is_part_of(m, b, a));
        if (maximal)
            *rw_append(kept) = a;
    }
    rw_incidence transposed = transpose_rows(m, kept->items, kept->count);
    rw_free(m->bits);
    *m = transposed;
}

// Two are adjacent if no third one has all that they have in common.
void rw_list_adjacent(const rw_incidence *m, const rw_incidence *transposed, rw_indices *pairs)
{
    rw_indices common = {0};
    for (uint32_t a = 0; a < m->rows; a++) {
        for (uint32_t b = a + 1; b < m->rows; b++) {
            list_common(m, a, b, &common);
            if (common.count >= RW_DIM - 1 &&
                rw_count_common(transposed, common.items, common.count) == 2) {
                *rw_append(pairs) = a;
                *rw_append(pairs) = b;
            }
        }
    }
    rw_free(common.items);
}
