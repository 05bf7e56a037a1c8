/// The two passes of every substep: push, and after the bodies have moved, relax.
#include "dynamics/contact_block.h"

#include "core/tuning.h"

RW_INLINE void push(const rw_contact_task *task, const rw_block *block)
{
    rw_contact *contact = block->contact;
    rw_softness soft = task->softness;
    rw_couple couple = RW_LOAD_COUPLE(task, block, velocity);
    rw_parting parting = rw_parting_of(contact, &couple);
    rw_load load = {0};
    for (int i = 0; i < block->response->count; i++) {
        rw_contact_point *point = &contact->points[i];
        // Across a gap the bodies may come as fast as closes it, and no faster.
        rw_mask apart = point->separation > 0;
        rw_real bias =
            rw_select(apart, point->separation * (1 / task->substep),
                      rw_max(point->separation * soft.rate, rw_splat(-RW_MAX_PUSH_SPEED)));
        rw_real mass = block->response->points[i].mass;
        rw_real at_rest = -(mass * bias) - rw_only_if(~apart, soft.leak * point->impulse);
        rw_real firm_mass = rw_select(apart, mass, mass * soft.firmness);
        rw_real impulse =
            rw_max(at_rest - firm_mass * rw_parting_at(&parting, point), -point->impulse);
        point->impulse += impulse;
        rw_press_point(block, i, impulse, &parting, &load);
    }
    rw_apply_load(block, &couple, &load);
    rw_store_velocities(task, block, &couple);
}

RW_INLINE void follow(const rw_contact_task *task, const rw_block *block)
{
    rw_contact *contact = block->contact;
    rw_couple steps = RW_LOAD_COUPLE(task, block, step);
    rw_parting stepped = rw_parting_of(contact, &steps);
    for (int i = 0; i < block->response->count; i++)
        contact->points[i].separation += rw_parting_at(&stepped, &contact->points[i]);
}

/// As rw_rub, against a spin. Returns the new sum.
RW_INLINE rw_bivector resist(const rw_block *block, rw_couple *couple, rw_bivector spin,
                             rw_yield yield, rw_bivector so_far, rw_real limit)
{
    rw_bivector wanted = rw_bivector_sub(rw_bivector_scale(so_far, yield.give), spin);
    rw_bivector sum =
        rw_bivector_scale(wanted, rw_limited_mass(yield, rw_bivector_length(wanted), limit));
    rw_bivector impulse = rw_bivector_sub(sum, so_far);
    rw_turn_couple(block, couple, impulse, impulse);
    return sum;
}

RW_INLINE rw_bivector relative_spin(const rw_couple *couple)
{
    return rw_bivector_sub(couple->b.angular, couple->a.angular);
}

RW_INLINE rw_yield rolling_yield(const rw_block *block)
{
    return block->plain ? block->response->twist : block->coupling->rolling;
}

RW_INLINE void relax(const rw_contact_task *task, const rw_block *block)
{
    rw_contact *contact = block->contact;
    const rw_response *response = block->response;
    follow(task, block);
    rw_couple couple = RW_LOAD_COUPLE(task, block, velocity);
    rw_parting parting = rw_parting_of(contact, &couple);
    rw_load load = {0};
    rw_real zero = rw_splat(0), carried = zero;
    for (int i = 0; i < response->count; i++) {
        rw_contact_point *point = &contact->points[i];
        rw_real speed = rw_parting_at(&parting, point);
        rw_real allowed = rw_max(point->separation, zero) * (1 / task->substep);
        rw_real impulse = rw_max(-response->points[i].mass * (speed + allowed), -point->impulse);
        if (response->bouncy) { // which keeps its speed for the next substep's bounce
            rw_mask coming = (contact->restitution > 0) & (speed < -RW_BOUNCE_SPEED);
            impulse = rw_only_if(~(coming & (point->impulse == 0)), impulse);
        }
        point->impulse += impulse;
        carried += point->impulse;
        rw_press_point(block, i, impulse, &parting, &load);
    }
    rw_apply_load(block, &couple, &load);

    if (RW_DIM > 2 && response->count > 1)
        contact->twist_impulse = resist(
            block, &couple, rw_bivector_reject(relative_spin(&couple), contact->normal),
            response->twist, contact->twist_impulse, contact->friction * carried * response->lever);
    if (response->rolls)
        contact->rolling_impulse =
            resist(block, &couple, relative_spin(&couple), rolling_yield(block),
                   contact->rolling_impulse, contact->rolling_lever * carried);
    contact->friction_impulse =
        rw_rub(block, &couple, contact->friction_impulse, contact->friction * carried);
    rw_store_velocities(task, block, &couple);
}

typedef void block_work(const rw_contact_task *task, const rw_block *block);

RW_INLINE void for_each_block(const rw_contact_task *shared, const rw_contact_set *set,
                              rw_range blocks, block_work *work)
{
    // A copy, which no store to a body can change.
    const rw_contact_task task = {.movers = shared->movers,
                                  .substep = shared->substep,
                                  .softness = shared->softness,
                                  .anchored = shared->anchored,
                                  .coupled = shared->coupled,
                                  .large = shared->large};
    for (uint32_t index = blocks.begin; index < blocks.end; index++) {
        rw_prefetch_after(&task, set, index, blocks.end);
        rw_block block = rw_block_at(&task, set, index);
        work(&task, &block);
    }
}

static void follow_contacts(rw_contact_task *task, const rw_contact_set *set, rw_range blocks)
{
    for_each_block(task, set, blocks, follow);
}

static void push_contacts(rw_contact_task *task, const rw_contact_set *set, rw_range blocks)
{
    for_each_block(task, set, blocks, push);
}

static void relax_contacts(rw_contact_task *task, const rw_contact_set *set, rw_range blocks)
{
    for_each_block(task, set, blocks, relax);
}

const rw_contact_solver *RW_IN_LANES(rw_contact_solver)(void)
{
    static const rw_contact_solver solver = {
        .lanes = RW_LANES,
        .passes = {[RW_PREPARE] = rw_prepare_contacts,
                   [RW_BOUNCE] = rw_bounce_contacts,
                   [RW_FOLLOW] = follow_contacts,
                   [RW_PUSH] = push_contacts,
                   [RW_RELAX] = relax_contacts},
        .response_sizes = {RW_RESPONSE_SIZE(1), RW_RESPONSE_SIZE(RW_MAX_POINTS)},
        .coupling_sizes = {RW_COUPLING_SIZE(1), RW_COUPLING_SIZE(RW_MAX_POINTS)},
    };
    return &solver;
}
