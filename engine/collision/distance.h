/// How far apart convex shapes are, or how deep in each other.
#ifndef RW_COLLISION_DISTANCE_H
#define RW_COLLISION_DISTANCE_H

#include "collision/convex_pair.h"

/// Past `limit` the search may stop early: the distance is then a lower bound that is above the
/// limit, and the point means nothing. At most one of the two is a half-space.
rw_gap rw_gap_between(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b,
                      const rw_pose *pose_b, float limit);

/// The same with a point for b: its signed distance from a shape, and the way out.
rw_gap rw_gap_to_point(const rw_convex *convex, const rw_pose *pose, rw_vector point, float limit);

/// Whether they have a point in common. It is quicker than finding how deep they are.
bool rw_overlap(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b,
                const rw_pose *pose_b);

/// As rw_gap_between, from a guess at the normal. It is between the surfaces and in a's frame.
/// Neither shape is a half-space.
rw_gap rw_pair_gap(const rw_convex_pair *pair, rw_vector guess, float limit);

#endif
