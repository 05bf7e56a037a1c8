/// How far apart convex pieces are, or how deep in each other.
#ifndef RW_COLLISION_DISTANCE_H
#define RW_COLLISION_DISTANCE_H

#include "shapes/convex.h"

/// The shortest way from a to b, or if they overlap, the shortest move of b that parts them.
typedef struct rw_gap {
    float distance;   ///< negative where they overlap
    rw_vector normal; ///< from a to b, of length 1
    rw_vector point;  ///< on a's surface; b's is `distance` along the normal from it
} rw_gap;

/// Past `limit` the search may stop early: the distance is then a lower bound that is above the
/// limit, and the point means nothing. At most one of the two is a half-space.
rw_gap rw_gap_between(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b,
                      const rw_pose *pose_b, float limit);

/// The same with a point for b: its signed distance from a piece, and the way out.
rw_gap rw_gap_to_point(const rw_convex *convex, const rw_pose *pose, rw_vector point, float limit);

/// Whether they have a point in common. It is quicker than finding how deep they are.
bool rw_overlap(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b,
                const rw_pose *pose_b);

#endif
