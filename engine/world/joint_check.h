/// Checking what a joint's definition refers to.
#ifndef RW_WORLD_JOINT_CHECK_H
#define RW_WORLD_JOINT_CHECK_H

#include "world/joints.h"

rw_status rw_find_joint(const rw_world *world, const char *field, uint32_t id, uint32_t *index,
                        rw_error *error);

/// Checks a definition's kind and bodies, and finds their slots.
rw_status rw_find_joined_bodies(const rw_world *world, const rw_joint_def *def, uint32_t *slots,
                                rw_error *error);

/// Checks a gear's or a tendon's leader and follower, and finds them.
rw_status rw_find_coupled_joints(const rw_world *world, const rw_coupling *coupling,
                                 const rw_joint_record **sides, rw_error *error);

#endif
