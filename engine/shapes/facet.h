/// A facet of a convex piece, in the form that clipping needs.
#ifndef RW_SHAPES_FACET_H
#define RW_SHAPES_FACET_H

#include "algebra/vector.h"

enum {
    /// Two facets' sides fill a mask of 64 bits. A hull's facet that has more makes contact with
    /// a coarser outline.
    RW_MAX_SIDES = 32,
};

/// The x with normal . x = offset. The normal has length 1.
typedef struct rw_hyperplane {
    rw_vector normal;
    float offset;
} rw_hyperplane;

RW_INLINE float rw_height_over(const rw_hyperplane *plane, rw_vector point)
{
    return rw_dot(plane->normal, point) - plane->offset;
}

typedef struct rw_facet {
    rw_hyperplane plane;
    int rank; ///< n - 1, or less for the core of a ball or a capsule, which has only corners
    int corner_count, side_count;
    /// Of a box or a hull: the sine of an angle. Along any direction within that of the normal, one
    /// of these corners is the piece's farthest.
    float steepness;
    rw_vector *corners;
    uint32_t *corner_sides; ///< a bit for each side that the corner lies on
    rw_hyperplane *sides;   ///< at right angles to the facet, and facing away from it
} rw_facet;

/// Whether a point is over or under a facet, or at most `slack` beside it.
RW_INLINE bool rw_facet_covers(const rw_facet *facet, rw_vector point, float slack)
{
    for (int k = 0; k < facet->side_count; k++)
        if (rw_height_over(&facet->sides[k], point) > slack)
            return false;
    return true;
}

#endif
