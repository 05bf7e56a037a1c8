/// How a joint's two sides stand in the world.
#ifndef RW_JOINTS_STANCE_H
#define RW_JOINTS_STANCE_H

#include "joints/joint.h"

/// With the bodies as they are between subticks. Without `has_axes` those are all zeros.
void rw_find_stance(const rw_world *world, const rw_joint_record *record, bool has_axes,
                    rw_stance *stance);

RW_INLINE rw_stance rw_stance_of(const rw_world *world, const rw_joint_record *record)
{
    rw_stance stance;
    rw_find_stance(world, record, true, &stance);
    return stance;
}

/// The position at which a joint's spring is slack.
RW_INLINE float rw_slack_position(const rw_joint *joint)
{
    return joint->kind == RW_SPRING_JOINT ? joint->settings.length : joint->settings.rest;
}

#endif
