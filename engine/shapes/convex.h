/// The convex pieces that all shapes are made of, each in a frame of its own.
#ifndef RW_SHAPES_CONVEX_H
#define RW_SHAPES_CONVEX_H

#include "algebra/bounds.h"
#include "algebra/frame.h"

typedef enum rw_convex_kind {
    RW_CONVEX_BALL,
    RW_CONVEX_BOX,
    RW_CONVEX_HALF_SPACE,
} rw_convex_kind;

/// All that lies within `radius` of a core.
typedef struct rw_convex {
    rw_convex_kind kind;
    float radius;
    float
        inner_radius; ///< of a ball that fits inside, about the origin; RW_ENDLESS for a half-space
    union {
        rw_vector half_extents; ///< of a box
        rw_vector normal;       ///< of a half-space, of length 1
    };
} rw_convex;

/// m. How far a half-space's bounds reach, which is past any body.
#define RW_ENDLESS 1e7f

/// The axis of the largest component, and so of the facet of a box that looks most that way.
RW_INLINE int rw_longest_axis(rw_vector v)
{
    int axis = 0;
    float longest = fabsf(v.c[0]);
    RW_EACH (i, RW_DIM - 1) {
        axis = fabsf(v.c[i + 1]) > longest ? i + 1 : axis;
        longest = rw_max(fabsf(v.c[i + 1]), longest);
    }
    return axis;
}

/// How far a box reaches from its centre along a direction of its own frame.
RW_INLINE float rw_box_reach(rw_vector half_extents, rw_vector direction)
{
    RW_EACH_AXIS (i)
        direction.c[i] = fabsf(direction.c[i]);
    return rw_dot(half_extents, direction);
}

/// The point of a box that is nearest to a point, both in the box's frame.
RW_INLINE rw_vector rw_box_clamp(rw_vector half_extents, rw_vector point)
{
    RW_EACH_AXIS (i)
        point.c[i] = rw_clamp(point.c[i], -half_extents.c[i], half_extents.c[i]);
    return point;
}

rw_bounds rw_convex_bounds(const rw_convex *convex, const rw_pose *pose);

#endif
