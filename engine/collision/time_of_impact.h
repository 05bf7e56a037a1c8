/// Collision along a straight path, by conservative advancement.
#ifndef RW_COLLISION_TIME_OF_IMPACT_H
#define RW_COLLISION_TIME_OF_IMPACT_H

#include "collision/collide.h"

/// `manifold` comes from rw_collide at the start, and has no points. Moves b along `shift` until it
/// has some, and returns the fraction of the way at which that is. It has none if they never meet.
float rw_time_of_impact(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b,
                        rw_pose pose_b, rw_vector shift, float margin, rw_manifold *manifold);

/// Two shapes, of which b is about to move relative to a.
typedef struct rw_path {
    const rw_convex *a, *b;
    const rw_pose *pose_a, *pose_b;
    rw_vector shift; ///< in a tick
    float margin;
    float reuse; ///< how far it may go before the next update, however slowly
} rw_path;

/// A contact is a plane, which stands in the way of more than the shapes do. So this takes the
/// manifold of the start to where they meet, or pass each other. It returns how far b is then.
rw_vector rw_advance_along_path(const rw_path *path, rw_manifold *manifold);

/// If b would only graze a there, as at the border of two flush shapes, it takes the manifold on to
/// where b is over a. What does not move is `a_is_fixed`, and may be met from rest.
void rw_skip_internal_edge(const rw_path *path, bool a_is_fixed, rw_vector *advance,
                           rw_manifold *manifold);

#endif
