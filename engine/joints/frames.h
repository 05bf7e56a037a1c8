/// A joint's two frames, from the poses of its bodies.
#ifndef RW_JOINTS_FRAMES_H
#define RW_JOINTS_FRAMES_H

#include "world/joints.h"
#include "world/totals.h"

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

/// A joint's position, and what increases it on each side.
typedef struct rw_joint_gradient {
    double position; ///< which stays fine after many turns
    rw_motion by_side[2];
} rw_joint_gradient;

/// Not for a coupling.
rw_joint_gradient rw_joint_gradient_of(const rw_world *world, const rw_joint_record *record);

/// How fast the bodies' present motion changes the position.
float rw_speed_along(const rw_world *world, const rw_joint_record *record,
                     const rw_joint_gradient *gradient);

typedef struct rw_joint_motion {
    float position, speed;
} rw_joint_motion;

/// Of any kind of joint.
rw_joint_motion rw_joint_motion_of(const rw_world *world, const rw_joint_record *record);

/// Where a ball joint's spring wants the body's mount, in the frame of the base's.
rw_frame rw_rest_frame(const rw_joint_record *record);

/// Adds what is stored in springs and armatures.
void rw_add_joint_energies(const rw_world *world, rw_totals *totals);

#endif
