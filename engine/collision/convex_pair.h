/// Two convex shapes, as one of them sees them.
#ifndef RW_COLLISION_CONVEX_PAIR_H
#define RW_COLLISION_CONVEX_PAIR_H

#include "shapes/convex.h"

#include "core/tuning.h"

/// All that is said of a pair is in a's frame, where the numbers are small.
typedef struct rw_convex_pair {
    const rw_convex *a, *b;
    rw_pose pose; ///< of b
} rw_convex_pair;

/// m. An overlap that is too small to matter between these two.
RW_INLINE float rw_contact_tolerance(const rw_convex *a, const rw_convex *b)
{
    return rw_min(RW_SLOP, 0.01f * rw_min(a->inner_radius, b->inner_radius));
}

RW_INLINE rw_convex_pair rw_make_convex_pair(const rw_convex *a, const rw_pose *pose_a,
                                             const rw_convex *b, const rw_pose *pose_b)
{
    rw_convex_pair pair = {a, b, {.origin = rw_to_local(pose_a, pose_b->origin)}};
    RW_EACH_AXIS (j)
        pair.pose.frame.axes[j] = rw_unrotate(&pose_a->frame, pose_b->frame.axes[j]);
    return pair;
}

/// The same pair as b sees it.
RW_INLINE rw_convex_pair rw_pair_swapped(const rw_convex_pair *pair)
{
    rw_convex_pair swapped = {
        pair->b, pair->a, {.origin = rw_to_local(&pair->pose, rw_uniform(0))}};
    RW_EACH_AXIS (j)
        RW_EACH_AXIS (i)
            swapped.pose.frame.axes[j].c[i] = pair->pose.frame.axes[i].c[j];
    return swapped;
}

/// The shortest way from a to b, or if they overlap, the shortest move of b that parts them.
typedef struct rw_gap {
    float distance;   ///< negative where they overlap
    rw_vector normal; ///< from a to b, of length 1
    rw_vector point;  ///< on a's surface; b's is `distance` along the normal from it
} rw_gap;

#endif
