/// Which vertices lie on which facets: a matrix of bits from which all of a polytope's structure
/// follows. What it says of rows that are facets, it says of vertices once it is transposed.
#ifndef RW_SHAPES_INCIDENCE_H
#define RW_SHAPES_INCIDENCE_H

#include "algebra/real.h"

#include "core/memory.h"

typedef struct rw_incidence {
    uint32_t rows, columns;
    uint32_t words; ///< a row
    uint64_t *bits;
} rw_incidence;

/// All clear. Release `bits` with free.
rw_incidence rw_incidence_make(uint32_t rows, uint32_t columns);

RW_INLINE uint64_t *rw_incidence_row(const rw_incidence *m, uint32_t row)
{
    return &m->bits[(size_t)row * m->words];
}

RW_INLINE bool rw_incident(const rw_incidence *m, uint32_t row, uint32_t column)
{
    return rw_incidence_row(m, row)[column / 64] >> column % 64 & 1;
}

RW_INLINE void rw_incidence_set(rw_incidence *m, uint32_t row, uint32_t column)
{
    rw_incidence_row(m, row)[column / 64] |= (uint64_t)1 << column % 64;
}

/// How many columns all of these rows have.
uint32_t rw_count_common(const rw_incidence *m, const uint32_t *rows, uint32_t count);

/// Replaces the matrix with the transpose of those rows that are part of no other, and lists them.
/// The others are facets that are only a lower face, or vertices that lie within a face.
void rw_transpose_maximal(rw_incidence *m, rw_indices *kept);

rw_incidence rw_transpose(const rw_incidence *m);

/// Lists in ascending pairs the facets that share a ridge, or the vertices that share an edge.
void rw_list_adjacent(const rw_incidence *m, const rw_incidence *transposed, rw_indices *pairs);

#endif
