#include "world/level.h"

#include "joints/hooks.h"

void rw_extrapolate(const rw_world *world, uint32_t slot, uint32_t lag, rw_placement *placed)
{
    const rw_motion *velocity = &world->bodies.movers[slot].velocity;
    float time = rw_seconds_of(world, lag);
    rw_rotor turn = rw_rotor_of_angles(rw_bivector_scale(velocity->angular, time));
    placed->centre = rw_add_scaled(placed->centre, velocity->linear, time);
    placed->pose.frame = rw_rotor_frame(rw_rotor_mul(turn, rw_body_at(world, slot)->rotor));
}

void rw_set_level(rw_world *world, uint32_t slot, uint32_t level, bool late)
{
    rw_body *body = rw_body_at(world, slot);
    if (level == body->level && late == body->late)
        return;
    rw_scale_joint_impulses(world, slot, rw_share_of_tick(level) / rw_share_of_tick(body->level));
    world->bodies.raised_count += (level > 0) - (body->level > 0);
    body->level = (uint8_t)level;
    body->late = late;
    RW_EACH_EDGE (edge, world, slot)
        if (edge % 2 == 1)
            rw_reseat_contact(world, rw_pair_at(world, edge / 2));
}

static bool is_borne(const rw_world *world, uint32_t slot)
{
    RW_EACH_EDGE (edge, world, slot) {
        const rw_pair *pair = rw_pair_at(world, edge / 2);
        if (rw_has_contact(pair) &&
            rw_contact_set_bearing(rw_set_of(&world->graph, pair->seat), pair->seat.index).impulse >
                0)
            return true;
    }
    return false;
}

// A velocity is that of the middle of the last substep. With other substeps that is another moment.
void rw_change_level(rw_world *world, uint32_t slot, uint32_t level, bool late)
{
    rw_body *body = rw_body_at(world, slot);
    bool has_moved = body->id <= world->last_stepped_id || world->clock > 0;
    if (level != body->level && has_moved && !body->held && !is_borne(world, slot)) {
        float time =
            0.5f * world->substep_time * (rw_share_of_tick(body->level) - rw_share_of_tick(level));
        rw_vector force = rw_add_scaled(body->force, rw_vector_from(world->def.gravity),
                                        body->mass * body->gravity_scale);
        rw_motion *velocity = &world->bodies.movers[slot].velocity;
        velocity->linear = rw_add_scaled(
            velocity->linear, rw_stretch(force, world->bodies.mobilities[slot].inverse_mass), time);
    }
    rw_set_level(world, slot, level, late);
}
