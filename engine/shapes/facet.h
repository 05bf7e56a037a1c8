/// A facet of a convex piece, in the form that clipping needs.
#ifndef RW_SHAPES_FACET_H
#define RW_SHAPES_FACET_H

#include "shapes/convex.h"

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

/// Holds a facet of a piece that stores none.
typedef struct rw_facet_buffer {
    rw_facet facet;
    rw_vector corners[RW_EVEN_BLADES];
    uint32_t corner_sides[RW_EVEN_BLADES];
    rw_hyperplane sides[2 * RW_DIM];
} rw_facet_buffer;

/// Of the facets that hold a point of the surface, the one that looks most in a direction.
/// Not for a half-space.
const rw_facet *rw_facet_at(const rw_convex *convex, rw_vector point, rw_vector direction,
                            rw_facet_buffer *buffer);

/// A facet that has been picked, and not yet laid out.
typedef struct rw_facet_key {
    rw_hyperplane plane;
    uint32_t index; ///< in a hull
} rw_facet_key;

/// The facet whose plane a point is highest over, of a box, a hull or a simplex.
rw_facet_key rw_facet_under(const rw_convex *convex, rw_vector point);

const rw_facet *rw_facet_of(const rw_convex *convex, const rw_facet_key *key,
                            rw_facet_buffer *buffer);

/// Whether a point is over or under a facet, or at most `slack` beside it.
bool rw_facet_covers(const rw_facet *facet, rw_vector point, float slack);

#endif
