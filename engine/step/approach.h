/// Collision along a straight path, by conservative advancement.
#ifndef RW_STEP_APPROACH_H
#define RW_STEP_APPROACH_H

#include "collision/collide.h"

/// `manifold` comes from rw_collide at the start, and has no points. Moves b along `shift` until it
/// has some, and returns the fraction of the way at which that is. It has none if they never meet.
float rw_approach(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b, rw_pose pose_b,
                  rw_vector shift, float margin, rw_manifold *manifold);

#endif
