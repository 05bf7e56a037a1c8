/// Bounces, as Newton's impulses at the moment of impact. They are outside the warm start, and each
/// pass hands a blow on to the next body, as in a cradle.
#if RW_DIM > 4 && !defined(RW_KEEP_LOOPS)
#define RW_KEEP_LOOPS // bounces are too rare to repay unrolling there
#endif
#include "dynamics/contact_block.h"

#include "core/tuning.h"

typedef struct impact {
    rw_mask happens;
    rw_real delay;                 ///< from the start of the substep
    rw_real masses[RW_MAX_POINTS]; ///< 0 for a point that takes no part
    rw_real speeds[RW_MAX_POINTS]; ///< at which each leaves
} impact;

static bool find_impact(const rw_contact_task *task, const rw_block *block,
                        const rw_parting *parting, impact *found)
{
    const rw_contact *contact = block->contact;
    const rw_response *response = block->response;
    rw_couple steps = RW_LOAD_COUPLE(task, block, step);
    rw_parting stepped = rw_parting_of(contact, &steps);
    rw_real zero = rw_splat(0), gaps[RW_MAX_POINTS];
    found->happens = (rw_mask){0};
    found->delay = rw_splat(task->substep);
    for (int i = 0; i < response->count; i++) {
        const rw_contact_point *point = &contact->points[i];
        rw_real closing = -rw_parting_at(parting, point);
        gaps[i] = rw_max(point->separation + rw_parting_at(&stepped, point), zero);
        // A point that carries more than the blow is being squeezed, not struck.
        rw_mask struck = (contact->restitution > 0) & (closing > RW_BOUNCE_SPEED) &
                         (gaps[i] < closing * task->substep) &
                         (closing * response->points[i].mass > point->impulse);
        rw_real delay = gaps[i] / rw_max(closing, rw_splat(RW_BOUNCE_SPEED));
        found->delay = rw_select(struck, rw_min(found->delay, delay), found->delay);
        found->happens |= struck;
    }
    for (int i = 0; i < response->count; i++) {
        rw_real closing = -rw_parting_at(parting, &contact->points[i]);
        rw_mask takes_part = found->happens & (gaps[i] - closing * found->delay < RW_SLOP);
        found->masses[i] = rw_only_if(takes_part, response->points[i].mass);
        found->speeds[i] = contact->restitution * rw_max(closing, zero);
    }
    return rw_any(found->happens);
}

static void strike(const rw_block *block, const impact *blow, rw_parting parting, rw_couple *couple)
{
    rw_real impulses[RW_MAX_POINTS] = {0};
    rw_load load = {0};
    for (int round = 0; round < RW_BOUNCE_ITERATIONS; round++) {
        for (int i = 0; i < block->response->count; i++) {
            rw_real lack = blow->speeds[i] - rw_parting_at(&parting, &block->contact->points[i]);
            rw_real impulse = rw_max(blow->masses[i] * lack, -impulses[i]);
            impulses[i] += impulse;
            rw_press_point(block, i, impulse, &parting, &load);
        }
    }
    rw_apply_load(block, couple, &load);
    rw_rub(block, couple, (rw_vector){0},
           block->contact->friction * rw_max(load.total, rw_splat(0)));
}

static void add_change(rw_rows rows, const rw_movement *before, const rw_movement *after,
                       rw_real factor)
{
    rw_movement sum = rw_load_movement(rows);
    sum.linear = rw_add_scaled(sum.linear, rw_sub(after->linear, before->linear), factor);
    sum.angular = rw_bivector_add(
        sum.angular, rw_bivector_scale(rw_bivector_sub(after->angular, before->angular), factor));
    rw_store_movement(rows, &sum);
}

/// The body will move at its new velocity for the whole substep, so it steps back by as much as
/// that is too early.
static void account(const rw_contact_task *task, const rw_word *slots, const rw_movement *before,
                    const rw_movement *after, rw_real delay)
{
    add_change(RW_ROWS(task->ledgers, rw_ledger, free, slots), before, after, rw_splat(1));
    add_change(RW_ROWS(task->movers, rw_mover, step, slots), before, after, -delay);
}

void rw_bounce_contacts(rw_contact_task *task, const rw_contact_set *set, rw_range blocks)
{
    for (uint32_t index = blocks.begin; index < blocks.end; index++) {
        rw_block block = rw_block_at(task, set, index);
        if (!block.response->bouncy)
            continue;
        rw_couple before = RW_LOAD_COUPLE(task, &block, velocity);
        rw_parting parting = rw_parting_of(block.contact, &before);
        impact blow;
        if (!find_impact(task, &block, &parting, &blow))
            continue;
        rw_couple after = before;
        strike(&block, &blow, parting, &after);
        rw_store_velocities(task, &block, &after);
        if (!block.anchored)
            account(task, &block.contact->a, &before.a, &after.a, blow.delay);
        account(task, &block.contact->b, &before.b, &after.b, blow.delay);
        atomic_store_explicit(&task->bounced, true, memory_order_relaxed);
    }
}
