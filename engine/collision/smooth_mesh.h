/// A box or a hull on a smooth part of a mesh. There they can first touch only with a corner over a
/// simplex, or where a convex ridge passes under a facet. So most simplices under a body make no
/// contact, and none needs a search for the distance. Any shape that is clear of any simplex is
/// dealt with here too.
#ifndef RW_COLLISION_SMOOTH_MESH_H
#define RW_COLLISION_SMOOTH_MESH_H

#include "collision/manifold.h"

/// How b is about to move, relative to the simplex.
typedef struct rw_expected_motion {
    rw_vector shift;
    float turn;   ///< m that turning adds to it
    float margin; ///< within which points are wanted, after that motion
    float reuse;  ///< how far into the margin a point may come unseen
    float lever;  ///< m: the least that a turn by one radian counts for
} rw_expected_motion;

/// As rw_collide, but the manifold's separation is that of its points alone, and
/// `separation_budget` is how far b can move until it has another. Without points its normal means
/// nothing. Returns false if the pair needs the general case.
bool rw_collide_smooth_mesh(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b,
                            const rw_pose *pose_b, const rw_expected_motion *motion,
                            rw_manifold *manifold, float *separation_budget);

#endif
