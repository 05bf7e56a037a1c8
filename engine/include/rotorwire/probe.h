/// Questions to a world that change nothing: what presses on a body, and whether a change would do.
#ifndef ROTORWIRE_PROBE_H
#define ROTORWIRE_PROBE_H

#include "rotorwire/body.h"
#include "rotorwire/joint.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Writes the sum of the forces, friction included, with which rigid bodies pressed on this one at
/// the end of the last tick in which they were awake. A bounce is an impulse, and does not count.
rw_status rw_world_read_contact_force(const rw_world *world, uint32_t id, float *force,
                                      rw_error *error);

/// Writes n floats each for the middle and the normal of up to `room` of rw_counts.contacts, in no
/// order, and returns for how many.
uint32_t rw_world_read_contacts(const rw_world *world, uint32_t room, float *points,
                                float *normals);

/// Whether rw_world_write_body would accept `def`.
rw_status rw_world_check_body(rw_world *world, const rw_body_def *def, rw_error *error);

/// Whether rw_world_write_joint would accept `def`.
rw_status rw_world_check_joint(const rw_world *world, const rw_joint_def *def, rw_error *error);

#ifdef __cplusplus
}
#endif

#endif
