/// How a joint's two sides stand to each other, and the position that follows from that.
#ifndef RW_JOINTS_STANCE_H
#define RW_JOINTS_STANCE_H

#include "joints/joint.h"

#define RW_PI 3.14159265f

/// In the world frame.
typedef struct rw_stance {
    rw_vector arms[2];  ///< from each centre of mass to its anchor
    rw_vector gap;      ///< from the base's anchor to the body's
    rw_frame frames[2]; ///< of the mounts
} rw_stance;

/// A joint's position, and what increases it: a force on the body's anchor, or a torque.
typedef struct rw_gauge {
    float position;
    rw_vector axis;    ///< zero for an angle
    rw_bivector plane; ///< zero for a length
} rw_gauge;

/// With the bodies as they are between ticks.
rw_stance rw_stance_of(const rw_world *world, const rw_joint_record *record);

/// Of a hinge's angles, which differ by whole turns, it takes the nearest to `near`.
rw_gauge rw_gauge_of(const rw_joint *joint, const rw_stance *stance, float near);

/// The arm by which a force on the body's anchor acts back on the base. A slider's rail is part of
/// the base, and so bears it wherever the body is.
RW_INLINE rw_vector rw_base_lever(rw_joint_kind kind, const rw_stance *stance)
{
    return kind == RW_SLIDER_JOINT ? rw_add(stance->arms[RW_BASE], stance->gap)
                                   : stance->arms[RW_BASE];
}

/// The position at which a joint's spring is slack.
RW_INLINE float rw_slack_position(const rw_joint *joint)
{
    return joint->kind == RW_SPRING_JOINT ? joint->settings.length : joint->settings.rest;
}

#endif
