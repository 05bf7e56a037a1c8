/// A joint's two frames, from the poses of its bodies.
#ifndef RW_JOINTS_FRAMES_H
#define RW_JOINTS_FRAMES_H

#include "world/joints.h"

/// With the bodies as they are between subticks. Without `has_axes` those are all zeros.
void rw_compute_joint_frames(const rw_world *world, const rw_joint_record *record, bool has_axes,
                             rw_joint_frames *frames);

RW_INLINE rw_joint_frames rw_joint_frames_of(const rw_world *world, const rw_joint_record *record)
{
    rw_joint_frames frames;
    rw_compute_joint_frames(world, record, true, &frames);
    return frames;
}

/// The position at which a joint's spring is at rest.
RW_INLINE float rw_rest_position(const rw_joint *joint)
{
    return joint->kind == RW_SPRING_JOINT ? joint->settings.length : joint->settings.rest;
}

/// J, stored in springs.
double rw_joints_energy(const rw_world *world);

#endif
