/// Where a cylinder's cap and rim bear. A flat cap bears on the ends of its axes, which hold only a
/// load that is well inside its rim. But it looks the same in any frame about its axis, so those
/// can be turned to the load.
#ifndef RW_STEP_CAPS_H
#define RW_STEP_CAPS_H

#include "collision/manifold.h"
#include "world/pair.h"

/// The points must follow the load as soon as the cylinder starts to lean, so a contact with a cap
/// is kept for only this fraction of the usual way.
#define RW_CAP_REUSE 0.1f

/// Where a pair's load acts, from b's centre of mass, which stands in for that until it has any.
rw_vector rw_centre_of_pressure(const rw_world *world, const rw_pair *pair);

/// Gives a cylinder a frame whose x is toward a load near its rim. Other pieces keep theirs.
void rw_aim_cap(const rw_convex *convex, rw_pose *pose, rw_vector load);

/// A cylinder that wobbles on its rim touches further round it all the time. On the point that is
/// lowest now it would sink in, and gain energy from being pushed out. So this moves the deepest
/// point to where the lowest will be after a turn by these angles, and returns whether it did.
bool rw_lead_rim(const rw_convex *convex, const rw_frame *frame, rw_vector down, rw_bivector angles,
                 rw_manifold *manifold);

#endif
