/// Reading and setting how a rigid body moves.
#include "api/bodies.h"

#include <string.h>

#include "core/check.h"
#include "rotorwire/motion.h"

rw_status rw_world_read_motion(const rw_world *world, uint32_t id, float *position, float *rotor,
                               float *velocity, float *spin, rw_error *error)
{
    uint32_t slot;
    RW_TRY(rw_find_body(world, "id", id, &slot, error));
    if (position)
        rw_vector_write(rw_body_at(world, slot)->pose.origin, position);
    if (rotor)
        rw_rotor_write(&rw_body_at(world, slot)->rotor, rotor);
    if (velocity)
        rw_vector_write(world->bodies.states[slot].velocity.linear, velocity);
    if (spin)
        rw_bivector_write(world->bodies.states[slot].velocity.angular, spin);
    return RW_OK;
}

/// Each is NULL if it is to stay.
typedef struct motion_change {
    const float *position, *rotor, *velocity, *spin, *force, *torque;
} motion_change;

static void take_if_given(float *to, const float *given, size_t count)
{
    if (given)
        memcpy(to, given, count * sizeof *given);
}

static rw_status change_motion(rw_world *world, uint32_t id, motion_change change, rw_error *error)
{
    rw_body_def def;
    RW_TRY(rw_world_read_body(world, id, &def, error));
    take_if_given(def.position, change.position, RW_DIM);
    take_if_given(def.rotor, change.rotor, RW_EVEN_BLADES);
    take_if_given(def.velocity, change.velocity, RW_DIM);
    take_if_given(def.spin, change.spin, RW_PLANES);
    take_if_given(def.force, change.force, RW_DIM);
    take_if_given(def.torque, change.torque, RW_PLANES);
    uint32_t slot = rw_id_map_find(&world->bodies.by_id, id);
    rw_checked_body checked;
    RW_TRY(rw_check_body_motion(world, slot, &def, &checked, error));
    rw_rewrite_body(world, slot, &def, &checked);
    return RW_OK;
}

rw_status rw_world_set_pose(rw_world *world, uint32_t id, const float *position, const float *rotor,
                            rw_error *error)
{
    return change_motion(world, id, (motion_change){.position = position, .rotor = rotor}, error);
}

rw_status rw_world_set_velocity(rw_world *world, uint32_t id, const float *velocity,
                                const float *spin, rw_error *error)
{
    return change_motion(world, id, (motion_change){.velocity = velocity, .spin = spin}, error);
}

rw_status rw_world_set_force(rw_world *world, uint32_t id, const float *force, const float *torque,
                             rw_error *error)
{
    return change_motion(world, id, (motion_change){.force = force, .torque = torque}, error);
}
