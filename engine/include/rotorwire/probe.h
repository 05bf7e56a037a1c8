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

/// Where a part of another rigid body touches this one, or is about to.
typedef struct rw_body_contact {
    uint32_t other;                 ///< its id
    uint32_t part, other_part;      ///< the convex parts of the two shapes
    float point[RW_MAX_DIMENSION];  ///< the middle of the contact, in the world frame
    float normal[RW_MAX_DIMENSION]; ///< toward this body
    float force[RW_MAX_DIMENSION];  ///< on this body: its share of rw_world_read_contact_force
} rw_body_contact;

/// Writes a body's contacts, by the other's id and then by parts. No such body has none.
uint32_t rw_world_read_body_contacts(const rw_world *world, uint32_t id, uint32_t room,
                                     rw_body_contact *contacts);

/// Writes n floats each for the middle and the normal of every contact, in no order.
uint32_t rw_world_read_contacts(const rw_world *world, uint32_t room, float *points,
                                float *normals);

/// Whether rw_world_write_body would accept `def`.
rw_status rw_world_check_body(rw_world *world, const rw_body_def *def, rw_error *error);

/// Whether rw_world_set_force would accept these.
rw_status rw_world_check_force(const rw_world *world, uint32_t id, const float *force,
                               const float *torque, rw_error *error);

/// Whether rw_world_drive_joint would accept these.
rw_status rw_world_check_drive(const rw_world *world, uint32_t id, const float *effort,
                               const float *motor_speed, rw_error *error);

/// Whether rw_world_write_joint would accept `def`.
rw_status rw_world_check_joint(const rw_world *world, const rw_joint_def *def, rw_error *error);

#ifdef __cplusplus
}
#endif

#endif
