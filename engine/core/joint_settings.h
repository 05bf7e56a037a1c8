/// Which settings each kind of joint has, and their ranges.
#ifndef RW_CORE_JOINT_SETTINGS_H
#define RW_CORE_JOINT_SETTINGS_H

#include "rotorwire/joint.h"

/// Whether it is a rod, a rope or a spring.
static inline bool rw_is_distance_joint(rw_joint_kind kind)
{
    return kind == RW_ROD_JOINT || kind == RW_ROPE_JOINT || kind == RW_SPRING_JOINT;
}

/// The kind has been checked.
rw_status rw_check_joint_settings(rw_joint_kind kind, const rw_joint_settings *settings,
                                  rw_error *error);

#endif
