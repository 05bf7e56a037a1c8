/// Contacts and tethers. They come last in a step, so that the nodes move as these leave them.
#include "soft/solve.h"

#include "soft/events.h"
#include "soft/tuning.h"
#include "world/level.h"

/// The grip's partner, if it has one, is at hand.
typedef struct hold {
    const rw_world *world;
    const rw_grip *grip;
    rw_partner *partner;
} hold;

RW_INLINE rw_vector position_of(hold held)
{
    rw_vector sum = rw_grip_position(held.grip);
    return held.partner ? rw_sub(sum, rw_velocity_at(&held.partner->travel, held.grip->arm)) : sum;
}

RW_INLINE rw_vector velocity_of(hold held)
{
    rw_vector sum = rw_grip_velocity(held.grip);
    return held.partner ? rw_sub(sum, rw_velocity_at(&held.partner->velocity, held.grip->arm))
                        : sum;
}

RW_INLINE rw_motion response_to(hold held, rw_vector impulse)
{
    return rw_response_to(&held.world->bodies, held.grip->slot, impulse,
                          rw_wedge(held.grip->arm, impulse));
}

/// The speed along a unit direction that a unit of impulse gives.
RW_INLINE float give_along(hold held, rw_vector direction)
{
    if (!held.partner)
        return held.grip->give;
    rw_motion response = response_to(held, direction);
    return held.grip->give + rw_dot(direction, rw_velocity_at(&response, held.grip->arm));
}

RW_INLINE void push(hold held, rw_vector impulse)
{
    const rw_grip *grip = held.grip;
    for (uint32_t k = 0; k < grip->count; k++) {
        rw_particle *node = grip->nodes[k];
        node->velocity =
            rw_add_scaled(node->velocity, impulse, grip->weights[k] * node->inverse_mass);
    }
    if (held.partner) {
        rw_motion response = response_to(held, impulse);
        held.partner->velocity = rw_motion_add_scaled(held.partner->velocity, response, -1);
        held.partner->pushed = rw_motion_add_scaled(held.partner->pushed, response, -1);
    }
}

/// The impulse against a velocity that takes it away.
RW_INLINE rw_vector impulse_against(hold held, rw_vector velocity)
{
    float give = give_along(held, held.partner ? rw_normalize(velocity) : velocity);
    return rw_scale(velocity, give > 0 ? -1 / give : 0);
}

typedef struct peak_speed {
    float per_step, push_rate; ///< 1/s
    float steps_a_bounce;      ///< for which one must outlast what presses the pair together
    float least_impact;        ///< m/s
} peak_speed;

/// When a contact takes hold. What it has gained on its approach since it last did nothing comes
/// from the forces of one step.
static void take_blow(rw_soft_body *body, rw_soft_contact *contact, float closing, float give,
                      const peak_speed *rates)
{
    if (give > 0 && contact->approach > rates->steps_a_bounce * (closing - contact->approach)) {
        contact->rebound = contact->restitution * rw_min(contact->approach, closing);
        rw_note_blow(body, contact, 1 / give);
    }
}

RW_INLINE void solve_contact(hold held, rw_soft_body *body, rw_soft_contact *contact,
                             const peak_speed *rates)
{
    rw_vector normal = contact->normal, velocity = velocity_of(held);
    float gap = rw_dot(position_of(held), normal) - contact->level;
    float speed = rw_dot(velocity, normal);
    // Across a gap they may come as fast as closes it, and no faster.
    float wanted =
        gap > 0 ? -gap * rates->per_step : rw_min(-gap * rates->push_rate, RW_MAX_PUSH_SPEED);
    if (speed >= wanted && contact->load == 0) {
        contact->approach = -speed;
        return;
    }
    float give = give_along(held, normal);
    if (contact->approach > rates->least_impact)
        take_blow(body, contact, -speed, give, rates);
    contact->approach = 0;
    if (contact->rebound > 0)
        wanted = rw_max(wanted, contact->rebound);
    float load = give > 0 ? rw_max(contact->load + (wanted - speed) / give, 0) : 0;
    body->hits.items[contact->hit].impulse += load - contact->load;
    rw_vector impulse = rw_scale(normal, load - contact->load);
    if (held.partner) { // which that can turn
        push(held, impulse);
        impulse = (rw_vector){0};
        velocity = velocity_of(held);
    }
    rw_vector rub = rw_add(contact->rub, impulse_against(held, rw_reject(velocity, normal)));
    float most = contact->friction * load, square = rw_dot(rub, rub);
    if (square > most * most)
        rub = rw_scale(rub, most / sqrtf(square));
    push(held, rw_add(impulse, rw_sub(rub, contact->rub)));
    // One node against what cannot yield is solved exactly, and needs no memory.
    if (held.partner || held.grip->count > 1) {
        contact->load = load;
        contact->rub = rub;
    }
}

static hold hold_of(const rw_world *world, const rw_grip *grip)
{
    return (hold){world, grip, rw_partner_at(world->softs, grip->partner)};
}

static void warm_contacts(const rw_world *world, rw_soft_body *body, rw_soft_contacts *contacts)
{
    for (uint32_t i = 0; i < contacts->count; i++) {
        rw_soft_contact *contact = &contacts->items[i];
        if (contact->rebound > 0) { // which is no load that lasts
            contact->rebound = contact->load = 0;
            contact->rub = (rw_vector){0};
        } else if (contact->load > 0) {
            push(hold_of(world, &contact->grip),
                 rw_add_scaled(contact->rub, contact->normal, contact->load));
            body->hits.items[contact->hit].impulse += contact->load;
        }
    }
}

void rw_warm_grips(const rw_world *world, rw_soft_body *body)
{
    RW_EACH_SOFT_PAIR (pair, body)
        warm_contacts(world, body, &pair->contacts);
    warm_contacts(world, body, &body->contacts);
}

static bool solve_contacts(const rw_world *world, rw_soft_body *body, rw_soft_contacts *contacts,
                           const peak_speed *rates)
{
    bool shared = false;
    for (uint32_t i = 0; i < contacts->count; i++) {
        rw_soft_contact *contact = &contacts->items[i];
        hold held = hold_of(world, &contact->grip);
        if (held.partner)
            solve_contact(held, body, contact, rates);
        else // for which the compiler makes a lean copy
            solve_contact((hold){world, held.grip, NULL}, body, contact, rates);
        shared |= contact->load > 0;
    }
    return shared;
}

bool rw_solve_grips(const rw_world *world, rw_soft_body *body, float h)
{
    bool shared = body->tethers.count > 0;
    peak_speed rates = {1 / h, rw_min(RW_SOFT_PUSH_RATE, 1 / h),
                        RW_BOUNCE_SUBTICKS * world->tick_time / h, rw_min_impact_speed(world)};
    for (uint32_t i = 0; i < body->tethers.count; i++) {
        const rw_tether *tether = &body->tethers.items[i];
        hold held = hold_of(world, &tether->grip);
        rw_vector closing = rw_scale(rw_sub(tether->anchor, position_of(held)), rates.push_rate);
        push(held, impulse_against(held, rw_sub(velocity_of(held), closing)));
    }
    RW_EACH_SOFT_PAIR (pair, body)
        shared |= solve_contacts(world, body, &pair->contacts, &rates);
    return solve_contacts(world, body, &body->contacts, &rates) || shared;
}
