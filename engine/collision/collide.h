/// Where two convex shapes touch.
#ifndef RW_COLLISION_COLLIDE_H
#define RW_COLLISION_COLLIDE_H

#include "collision/manifold.h"

/// Finds a few well-spread points, the deepest among them, that are at most `margin` apart. The
/// poses are given from a spot near the shapes, so that their numbers are small. At most one of the
/// two is of a shape that is static only.
void rw_collide(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b,
                const rw_pose *pose_b, float margin, rw_manifold *manifold);

#endif
