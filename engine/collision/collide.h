/// Where two convex pieces touch.
#ifndef RW_COLLISION_COLLIDE_H
#define RW_COLLISION_COLLIDE_H

#include "collision/limits.h"
#include "shapes/convex.h"

typedef struct rw_manifold_point {
    rw_vector position; ///< midway between the surfaces
    float separation;   ///< along the normal; negative where they overlap
} rw_manifold_point;

typedef struct rw_manifold {
    rw_vector normal; ///< from a to b
    /// The gap between the pieces along the normal, so at most their distance. It and the normal
    /// are set even when there are no points.
    float separation;
    int count;
    rw_manifold_point points[RW_MAX_POINTS];
} rw_manifold;

/// Finds a few well-spread points, the deepest among them, that are at most `margin` apart. The
/// poses are given from a spot near the pieces, so that their numbers are small. At most one of the
/// two is of a shape that is static only.
void rw_collide(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b,
                const rw_pose *pose_b, float margin, rw_manifold *manifold);

#endif
