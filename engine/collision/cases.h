/// The cases of rw_collide. In all but the cylinder's, the kind of a is not before that of b.
#ifndef RW_COLLISION_CASES_H
#define RW_COLLISION_CASES_H

#include "collision/manifold.h"

void rw_collide_boxes(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b,
                      const rw_pose *pose_b, float margin, rw_manifold *manifold);

void rw_collide_capsules(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b,
                         const rw_pose *pose_b, float margin, rw_manifold *manifold);

/// Here b is a cylinder, and a is of any kind but a ball.
void rw_collide_cylinder(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b,
                         const rw_pose *pose_b, float margin, rw_manifold *manifold);

/// With a capsule, a box or a hull.
void rw_collide_half_space(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b,
                           const rw_pose *pose_b, float margin, rw_manifold *manifold);

/// The general case, of a box, a hull or a simplex with any shape.
void rw_collide_facets(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b,
                       const rw_pose *pose_b, float margin, rw_manifold *manifold);

#endif
