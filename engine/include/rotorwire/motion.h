/// Reading and setting how a rigid body moves, without the rest of its definition. An argument that
/// is NULL is left alone. Each setter checks and wakes as rw_world_write_body does, and gives the
/// same bits.
#ifndef ROTORWIRE_MOTION_H
#define ROTORWIRE_MOTION_H

#include "rotorwire/world.h"

#ifdef __cplusplus
extern "C" {
#endif

rw_status rw_world_read_motion(const rw_world *world, uint32_t id, float *position, float *rotor,
                               float *velocity, float *spin, rw_error *error);

rw_status rw_world_set_pose(rw_world *world, uint32_t id, const float *position, const float *rotor,
                            rw_error *error);

rw_status rw_world_set_velocity(rw_world *world, uint32_t id, const float *velocity,
                                const float *spin, rw_error *error);

/// They act until they are set again.
rw_status rw_world_set_force(rw_world *world, uint32_t id, const float *force, const float *torque,
                             rw_error *error);

#ifdef __cplusplus
}
#endif

#endif
