/// A piece of one shape's facet, which is cut down to where it faces another's.
#ifndef RW_COLLISION_PATCH_H
#define RW_COLLISION_PATCH_H

#include "collision/collide.h"

enum {
    /// More than two facets of boxes can make, up to 6D. Corners past it are left out.
    RW_MAX_CORNERS = RW_DIM <= 4 ? 256 : 512,
};

/// The mark of the cut that takes away what is too far from the other shape.
#define RW_MARGIN_CUT ((uint64_t)1 << 63)

/// A convex polytope, as its corners and the bounding planes on which each of them lies.
typedef struct rw_patch {
    int rank; ///< its own dimension
    int count;
    rw_vector corners[RW_MAX_CORNERS];
    uint64_t planes[RW_MAX_CORNERS]; ///< a bit for each
} rw_patch;

/// Starts a patch that is a point.
RW_INLINE void rw_patch_start(rw_patch *patch, rw_vector corner)
{
    patch->rank = 0;
    patch->count = 1;
    patch->corners[0] = corner;
    patch->planes[0] = 0;
}

/// Sweeps a patch along an edge. Each sweep takes the next two bits, from the lowest.
RW_INLINE void rw_patch_sweep(rw_patch *patch, int rank, rw_vector edge)
{
    int count = 1 << rank;
    RW_EACH (k, count) {
        patch->corners[count + k] = rw_add(patch->corners[k], edge);
        patch->planes[count + k] = patch->planes[k] | (uint64_t)2 << 2 * rank;
        patch->planes[k] |= (uint64_t)1 << 2 * rank;
    }
    patch->rank = rank + 1;
    patch->count = 2 * count;
}

/// Keeps the part where x . normal <= offset, and marks the new corners with the bit `plane`.
void rw_patch_cut(rw_patch *patch, rw_vector normal, float offset, uint64_t plane);

/// Gives a manifold, whose normal is set, all of these points or a well-spread choice of them.
void rw_manifold_choose(rw_manifold *manifold, const rw_manifold_point *points, int count);

#endif
