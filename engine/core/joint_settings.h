/// Which settings each kind of joint has, and their ranges.
#ifndef RW_CORE_JOINT_SETTINGS_H
#define RW_CORE_JOINT_SETTINGS_H

#include "rotorwire/joint.h"

/// Whether it is a rod, a rope or a spring.
static inline bool rw_is_distance_joint(rw_joint_kind kind)
{
    return kind == RW_ROD_JOINT || kind == RW_ROPE_JOINT || kind == RW_SPRING_JOINT;
}

/// Whether it is a gear or a tendon.
static inline bool rw_is_coupling(rw_joint_kind kind)
{
    return kind == RW_GEAR_JOINT || kind == RW_TENDON_JOINT;
}

/// Whether it is a hinge or a slider.
static inline bool rw_is_axial_joint(rw_joint_kind kind)
{
    return kind == RW_HINGE_JOINT || kind == RW_SLIDER_JOINT;
}

/// Checks all its numbers but the mounts. The kind has been checked.
rw_status rw_check_joint_settings(const rw_joint_def *def, uint32_t planes, rw_error *error);

/// The same for only these two, which may be NULL.
rw_status rw_check_joint_drive(rw_joint_kind kind, const float *effort, const float *motor_speed,
                               rw_error *error);

#endif
