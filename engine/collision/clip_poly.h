/// The clip polygon in any dimension: one shape's facet, which is cut down to where it faces
/// another's.
#ifndef RW_COLLISION_CLIP_POLY_H
#define RW_COLLISION_CLIP_POLY_H

#include "collision/manifold.h"

/// The mark of the cut that takes away what is too far from the other shape.
#define RW_MARGIN_CUT ((uint64_t)1 << 63)

/// A convex polytope, as its corners and the bounding planes on which each of them lies.
typedef struct rw_clip_poly {
    int rank; ///< its own dimension
    int count;
    rw_vector corners[RW_MAX_CORNERS];
    uint64_t planes[RW_MAX_CORNERS]; ///< a bit for each
} rw_clip_poly;

/// Starts a polytope that is a point.
RW_INLINE void rw_clip_poly_start(rw_clip_poly *poly, rw_vector corner)
{
    poly->rank = 0;
    poly->count = 1;
    poly->corners[0] = corner;
    poly->planes[0] = 0;
}

/// Sweeps a polytope along an edge. Each sweep takes the next two bits, from the lowest.
RW_INLINE void rw_clip_poly_sweep(rw_clip_poly *poly, int rank, rw_vector edge)
{
    int count = 1 << rank;
    RW_EACH (k, count) {
        poly->corners[count + k] = rw_add(poly->corners[k], edge);
        poly->planes[count + k] = poly->planes[k] | (uint64_t)2 << 2 * rank;
        poly->planes[k] |= (uint64_t)1 << 2 * rank;
    }
    poly->rank = rank + 1;
    poly->count = 2 * count;
}

/// Keeps the part where x . normal <= offset, and marks the new corners with the bit `plane`.
void rw_clip_poly_cut(rw_clip_poly *poly, rw_vector normal, float offset, uint64_t plane);

#endif
