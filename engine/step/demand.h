/// What a contact asks of its island's level. A demand is a factor on the tick rate, so up to 1 it
/// is met at level 0.
#ifndef RW_STEP_DEMAND_H
#define RW_STEP_DEMAND_H

#include "core/tuning.h"
#include "world/colliders.h"
#include "world/level.h"

/// The inner radius of the thinner of a pair's dynamic parts.
RW_INLINE float rw_thickness_of(const rw_body *a, const rw_convex *of_a, const rw_convex *of_b)
{
    float thickness = of_b->inner_radius;
    return rw_max(a->kind == RW_DYNAMIC ? rw_min(of_a->inner_radius, thickness) : thickness, 1e-4f);
}

/// The acceleration that a force gives a pair, over how much stiffer than others their contact is.
RW_INLINE float rw_contact_compliance(const rw_body *a, const rw_body *b)
{
    // Against a fixed body the frequency is twice as high.
    return a->kind == RW_DYNAMIC ? 1 / a->mass + 1 / b->mass : 0.25f / b->mass;
}

/// m. How far a steady force compresses a contact at level 0.
RW_INLINE float rw_compression_under(const rw_world *world, const rw_body *a, const rw_body *b,
                                     float force)
{
    float period = RW_SUBSTEPS_PER_PERIOD * world->substep_time * (1 / 6.2831853f);
    return force * rw_contact_compliance(a, b) * (period * period);
}

/// N, from the impulse of a substep at b's level.
RW_INLINE float rw_force_of(const rw_world *world, const rw_body *b, float impulse)
{
    return impulse * (float)(world->def.tick_rate * world->def.substeps << b->level);
}

/// The same from a contact's load. An impact gives a force and no overlap, and a body that was put
/// into another an overlap and no force.
RW_INLINE float rw_compression_of(const rw_world *world, const rw_body *a, const rw_body *b,
                                  rw_contact_load contact_load)
{
    return rw_min(rw_compression_under(world, a, b, rw_force_of(world, b, contact_load.impulse)),
                  contact_load.depth * (float)(1U << 2 * b->level));
}

/// A compression over the most that is allowed. It is the square of a demand, since a contact's
/// stiffness goes with the square of the rate.
RW_INLINE float rw_strain_of(float compression, float thickness)
{
    return rw_min(compression / (RW_MAX_STRAIN * thickness), RW_WHOLE_TICK * RW_WHOLE_TICK);
}

/// A contact's points move along straight lines for a subtick, so its bodies must turn little.
RW_INLINE float rw_turn_demand(const rw_world *world, uint32_t slot)
{
    if (world->bodies.motion_bounds[slot].next_turn == 0)
        return 0;
    const rw_body *body = rw_body_at(world, slot);
    rw_bivector spin = world->bodies.states[slot].velocity.angular;
    float rate = rw_bivector_length(spin);
    if (body->shape->is_wheel) // which may spin about its axis as fast as a ball
        rate = rw_surface_speed(body, spin, rate) / body->shape->turn_radius;
    float turn = rate * world->tick_time;
    return turn > RW_MAX_TURN ? rw_min(turn / RW_MAX_TURN, RW_MAX_MOTION_DEMAND) : 0;
}

/// After an impact a body takes a path that nothing foresaw. And a heavy body drives a light one on
/// for a number of substeps that goes with the root of their masses' ratio.
RW_INLINE float rw_impact_demand(const rw_world *world, const rw_contact *contact, float speed,
                                 float thickness)
{
    const rw_body *a = rw_body_at(world, contact->a), *b = rw_body_at(world, contact->b);
    float rate = speed / (RW_MAX_IMPACT_TRAVEL * b->shape->outer_radius);
    if (a->kind == RW_DYNAMIC) {
        const rw_motion *heavier =
            &world->bodies.states[a->mass > b->mass ? contact->a : contact->b].velocity;
        float drive = rw_min(speed, fabsf(rw_dot(heavier->linear, contact->normal)));
        float ratio = rw_max(a->mass, b->mass) / rw_min(a->mass, b->mass);
        rate = rw_max(rate, speed / (RW_MAX_IMPACT_TRAVEL * a->shape->outer_radius));
        rate = rw_max(rate, drive * sqrtf(ratio) / (RW_MAX_DRIVEN_TRAVEL * thickness));
        // Only above level 0 is an impact solved to its end.
        float fall = rw_length(rw_vector_from(world->def.gravity)) * world->tick_time;
        if (speed > RW_BOUNCE_SUBTICKS * fall)
            rate = rw_max(rate, 1.1f / world->tick_time);
    }
    return rw_min(rate * world->tick_time, RW_MAX_MOTION_DEMAND);
}

#endif
