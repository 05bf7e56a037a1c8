/// The contact of two boxes.
#ifndef RW_COLLISION_BOXES_H
#define RW_COLLISION_BOXES_H

#include "collision/collide.h"

void rw_collide_boxes(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b,
                      const rw_pose *pose_b, float margin, rw_manifold *manifold);

#endif
