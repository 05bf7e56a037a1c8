/// Contacts and attachments. They come last in a step, so that the nodes move as these leave them.
#include "soft/solve.h"

#include "soft/events.h"
#include "soft/tuning.h"
#include "world/level.h"

/// The stencil's partner, if it has one, is at hand.
typedef struct stencil_ref {
    const rw_world *world;
    const rw_stencil *stencil;
    rw_partner *partner;
} stencil_ref;

RW_INLINE rw_vector position_of(stencil_ref ref)
{
    rw_vector sum = rw_stencil_position(ref.stencil);
    return ref.partner ? rw_sub(sum, rw_velocity_at(&ref.partner->travel, ref.stencil->arm)) : sum;
}

RW_INLINE rw_vector velocity_of(stencil_ref ref)
{
    rw_vector sum = rw_stencil_velocity(ref.stencil);
    return ref.partner ? rw_sub(sum, rw_velocity_at(&ref.partner->velocity, ref.stencil->arm))
                       : sum;
}

RW_INLINE rw_motion response_to(stencil_ref ref, rw_vector impulse)
{
    return rw_response_to(&ref.world->bodies, ref.stencil->slot, impulse,
                          rw_wedge(ref.stencil->arm, impulse));
}

/// The speed along a unit direction that a unit of impulse gives.
RW_INLINE float inverse_mass_along(stencil_ref ref, rw_vector direction)
{
    if (!ref.partner)
        return ref.stencil->inverse_mass;
    rw_motion response = response_to(ref, direction);
    return ref.stencil->inverse_mass +
           rw_dot(direction, rw_velocity_at(&response, ref.stencil->arm));
}

RW_INLINE void apply_impulse(stencil_ref ref, rw_vector impulse)
{
    const rw_stencil *stencil = ref.stencil;
    for (uint32_t k = 0; k < stencil->count; k++) {
        rw_particle *node = stencil->nodes[k];
        node->velocity =
            rw_add_scaled(node->velocity, impulse, stencil->weights[k] * node->inverse_mass);
    }
    if (ref.partner) {
        rw_motion response = response_to(ref, impulse);
        ref.partner->velocity = rw_motion_add_scaled(ref.partner->velocity, response, -1);
        ref.partner->pushed = rw_motion_add_scaled(ref.partner->pushed, response, -1);
    }
}

/// The impulse against a velocity that takes it away.
RW_INLINE rw_vector impulse_against(stencil_ref ref, rw_vector velocity)
{
    float inverse_mass = inverse_mass_along(ref, ref.partner ? rw_normalize(velocity) : velocity);
    return rw_scale(velocity, inverse_mass > 0 ? -1 / inverse_mass : 0);
}

typedef struct step_rates {
    float per_step, push_rate; ///< 1/s
    float steps_a_bounce;      ///< for which one must outlast what presses the pair together
    float least_impact;        ///< m/s
} step_rates;

/// When a contact takes hold. What it has gained on its approach since it last did nothing comes
/// from the forces of one step.
static void begin_impact(rw_soft_body *body, rw_soft_contact *contact, float closing,
                         float inverse_mass, const step_rates *rates)
{
    if (inverse_mass > 0 &&
        contact->approach > rates->steps_a_bounce * (closing - contact->approach)) {
        contact->rebound = contact->restitution * rw_min(contact->approach, closing);
        rw_note_impact(body, contact, 1 / inverse_mass);
    }
}

RW_INLINE void solve_contact(stencil_ref ref, rw_soft_body *body, rw_soft_contact *contact,
                             const step_rates *rates)
{
    rw_vector normal = contact->normal, velocity = velocity_of(ref);
    float gap = rw_dot(position_of(ref), normal) - contact->level;
    float speed = rw_dot(velocity, normal);
    // Across a gap they may come as fast as closes it, and no faster.
    float wanted =
        gap > 0 ? -gap * rates->per_step : rw_min(-gap * rates->push_rate, RW_MAX_PUSH_SPEED);
    if (speed >= wanted && contact->normal_impulse == 0) {
        contact->approach = -speed;
        return;
    }
    float inverse_mass = inverse_mass_along(ref, normal);
    if (contact->approach > rates->least_impact)
        begin_impact(body, contact, -speed, inverse_mass, rates);
    contact->approach = 0;
    if (contact->rebound > 0)
        wanted = rw_max(wanted, contact->rebound);
    float normal_impulse =
        inverse_mass > 0 ? rw_max(contact->normal_impulse + (wanted - speed) / inverse_mass, 0) : 0;
    body->hits.items[contact->hit].impulse += normal_impulse - contact->normal_impulse;
    rw_vector impulse = rw_scale(normal, normal_impulse - contact->normal_impulse);
    if (ref.partner) { // which that can turn
        apply_impulse(ref, impulse);
        impulse = (rw_vector){0};
        velocity = velocity_of(ref);
    }
    const rw_bodies *rigid = &ref.world->bodies;
    if (rigid->conveyor_count > 0 && ref.stencil->slot != RW_NONE)
        velocity = rw_sub(velocity, rigid->surface_velocities[ref.stencil->slot].vector);
    rw_vector friction_impulse =
        rw_add(contact->friction_impulse, impulse_against(ref, rw_reject(velocity, normal)));
    float most = contact->friction * normal_impulse,
          square = rw_dot(friction_impulse, friction_impulse);
    if (square > most * most)
        friction_impulse = rw_scale(friction_impulse, most / sqrtf(square));
    apply_impulse(ref, rw_add(impulse, rw_sub(friction_impulse, contact->friction_impulse)));
    // One node against what cannot yield is solved exactly, and needs no memory.
    if (ref.partner || ref.stencil->count > 1) {
        contact->normal_impulse = normal_impulse;
        contact->friction_impulse = friction_impulse;
    }
}

static stencil_ref ref_of(const rw_world *world, const rw_stencil *stencil)
{
    return (stencil_ref){world, stencil, rw_partner_at(world->softs, stencil->partner)};
}

static void warm_contacts(const rw_world *world, rw_soft_body *body, rw_soft_contacts *contacts)
{
    for (uint32_t i = 0; i < contacts->count; i++) {
        rw_soft_contact *contact = &contacts->items[i];
        if (contact->rebound > 0) { // which is no load that lasts
            contact->rebound = contact->normal_impulse = 0;
            contact->friction_impulse = (rw_vector){0};
        } else if (contact->normal_impulse > 0) {
            apply_impulse(
                ref_of(world, &contact->stencil),
                rw_add_scaled(contact->friction_impulse, contact->normal, contact->normal_impulse));
            body->hits.items[contact->hit].impulse += contact->normal_impulse;
        }
    }
}

void rw_warm_soft_contacts(const rw_world *world, rw_soft_body *body)
{
    RW_EACH_SOFT_PAIR (pair, body)
        warm_contacts(world, body, &pair->contacts);
    warm_contacts(world, body, &body->contacts);
}

static bool solve_list(const rw_world *world, rw_soft_body *body, rw_soft_contacts *contacts,
                       const step_rates *rates)
{
    bool shared = false;
    for (uint32_t i = 0; i < contacts->count; i++) {
        rw_soft_contact *contact = &contacts->items[i];
        stencil_ref ref = ref_of(world, &contact->stencil);
        if (ref.partner)
            solve_contact(ref, body, contact, rates);
        else // for which the compiler makes a lean copy
            solve_contact((stencil_ref){world, ref.stencil, NULL}, body, contact, rates);
        shared |= contact->normal_impulse > 0;
    }
    return shared;
}

bool rw_solve_soft_contacts(const rw_world *world, rw_soft_body *body, float h)
{
    bool shared = body->attachment_constraints.count > 0;
    step_rates rates = {1 / h, rw_min(RW_SOFT_PUSH_RATE, 1 / h),
                        RW_BOUNCE_SUBTICKS * world->tick_time / h, rw_min_impact_speed(world)};
    for (uint32_t i = 0; i < body->attachment_constraints.count; i++) {
        const rw_attachment_constraint *constraint = &body->attachment_constraints.items[i];
        stencil_ref ref = ref_of(world, &constraint->stencil);
        rw_vector closing = rw_scale(rw_sub(constraint->anchor, position_of(ref)), rates.push_rate);
        apply_impulse(ref, impulse_against(ref, rw_sub(velocity_of(ref), closing)));
    }
    RW_EACH_SOFT_PAIR (pair, body)
        shared |= solve_list(world, body, &pair->contacts, &rates);
    return solve_list(world, body, &body->contacts, &rates) || shared;
}
