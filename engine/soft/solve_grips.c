/// Contacts and tethers. They come last in a step, so that the nodes move as these leave them.
#include "soft/solve.h"

#include "soft/tuning.h"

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

typedef struct pace {
    float per_step, push_rate; ///< 1/s
} pace;

RW_INLINE void solve_contact(hold held, rw_soft_contact *contact, pace rates)
{
    rw_vector normal = contact->normal, velocity = velocity_of(held);
    float gap = rw_dot(position_of(held), normal) - contact->level;
    float speed = rw_dot(velocity, normal);
    // Across a gap they may come as fast as closes it, and no faster.
    float wanted =
        gap > 0 ? -gap * rates.per_step : rw_min(-gap * rates.push_rate, RW_MAX_PUSH_SPEED);
    if (speed >= wanted && contact->load == 0)
        return;
    if (contact->rebound > 0) {
        wanted = rw_max(wanted, contact->rebound);
        contact->rebound = 0;
    }
    float give = give_along(held, normal);
    float load = give > 0 ? rw_max(contact->load + (wanted - speed) / give, 0) : 0;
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

void rw_warm_grips(const rw_world *world, rw_soft_body *body)
{
    for (uint32_t i = 0; i < body->contacts.count; i++) {
        const rw_soft_contact *contact = &body->contacts.items[i];
        if (contact->load > 0)
            push(hold_of(world, &contact->grip),
                 rw_add_scaled(contact->rub, contact->normal, contact->load));
    }
}

bool rw_solve_grips(const rw_world *world, rw_soft_body *body, float h)
{
    bool shared = body->tethers.count > 0;
    pace rates = {1 / h, rw_min(RW_SOFT_PUSH_RATE, 1 / h)};
    for (uint32_t i = 0; i < body->tethers.count; i++) {
        const rw_tether *tether = &body->tethers.items[i];
        hold held = hold_of(world, &tether->grip);
        rw_vector closing = rw_scale(rw_sub(tether->anchor, position_of(held)), rates.push_rate);
        push(held, impulse_against(held, rw_sub(velocity_of(held), closing)));
    }
    for (uint32_t i = 0; i < body->contacts.count; i++) {
        rw_soft_contact *contact = &body->contacts.items[i];
        hold held = hold_of(world, &contact->grip);
        if (held.partner)
            solve_contact(held, contact, rates);
        else // for which the compiler makes a lean copy
            solve_contact((hold){world, held.grip, NULL}, contact, rates);
        shared |= contact->load > 0;
    }
    return shared;
}
