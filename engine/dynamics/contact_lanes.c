/// The two passes of every substep: push, and after the bodies have moved, relax.
#include "dynamics/contact_block.h"

#include "core/tuning.h"

/// A hit is an impulse that more than doubles the load. `before` is how the bodies came.
RW_INLINE void note_hit(const rw_block *block, const rw_parting *before, rw_real added)
{
    rw_response *response = block->response;
    rw_mask hits = added > response->carried + response->least_hit;
    if (__builtin_expect(!rw_any(hits), true))
        return;
    rw_real speed = rw_splat(0);
    for (int i = 0; i < response->count; i++) {
        const rw_contact_point *point = &block->contact->points[i];
        speed = rw_max(speed, rw_only_if(point->impulse > 0, -rw_parting_at(before, point)));
    }
    hits &= speed * response->points[0].mass > response->least_hit;
    response->hit_speed = rw_max(response->hit_speed, rw_only_if(hits, speed));
}

static void list_lanes(const rw_block *block, rw_mask lanes, rw_contact_notes *found)
{
    for (int lane = 0; lane < RW_LANES; lane++)
        if (lanes[lane])
            *rw_append(&found->hits) =
                (rw_contact_hit){block->contact->pair[lane], block->response->hit_speed[lane],
                                 block->response->given[lane]};
}

RW_INLINE void list_hits(const rw_contact_task *task, const rw_block *block,
                         rw_contact_notes *found)
{
    (void)task;
    if (rw_any(block->response->hit_speed > 0))
        list_lanes(block, block->response->hit_speed > 0, found);
}

RW_INLINE void find_bounces(const rw_contact_task *task, const rw_block *block,
                            rw_contact_notes *found)
{
    const rw_contact *contact = block->contact;
    if (!block->response->bouncy)
        return;
    rw_couple couple = RW_LOAD_COUPLE(task, block, velocity);
    rw_parting parting = rw_parting_of(contact, &couple);
    rw_mask struck = {0};
    for (int i = 0; i < block->response->count; i++) {
        const rw_contact_point *point = &contact->points[i];
        rw_real closing = -rw_parting_at(&parting, point);
        struck |= (closing > task->least_speed) &
                  (point->separation < closing * (RW_BOUNCE_REACH * task->substep)) &
                  (closing * block->response->points[i].mass > point->impulse);
    }
    struck &= contact->restitution > 0;
    if (rw_any(struck))
        list_lanes(block, struck, found);
}

RW_INLINE void push(const rw_contact_task *task, const rw_block *block, rw_contact_notes *found)
{
    (void)found;
    rw_contact *contact = block->contact;
    rw_softness soft = task->softness;
    rw_couple couple = RW_LOAD_COUPLE(task, block, velocity);
    rw_parting parting = rw_parting_of(contact, &couple), before = parting;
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
        if (task->raised) // or a rise in level would fling apart what had sagged
            at_rest =
                rw_min(at_rest, mass * rw_max(point->separation * -task->mending, rw_splat(0)));
        rw_real firm_mass = rw_select(apart, mass, mass * soft.firmness);
        rw_real impulse =
            rw_max(at_rest - firm_mass * rw_parting_at(&parting, point), -point->impulse);
        point->impulse += impulse;
        rw_press_point(block, i, impulse, &parting, &load);
    }
    note_hit(block, &before, load.total);
    rw_apply_load(block, &couple, &load);
    rw_store_velocities(task, block, &couple);
}

RW_INLINE void follow(const rw_contact_task *task, const rw_block *block, rw_contact_notes *found)
{
    (void)found;
    rw_contact *contact = block->contact;
    rw_couple steps = RW_LOAD_COUPLE(task, block, step);
    rw_parting stepped = rw_parting_of(contact, &steps);
    for (int i = 0; i < block->response->count; i++)
        contact->points[i].separation += rw_parting_at(&stepped, &contact->points[i]);
}

/// By a share of the last step. Friction acts halfway through that turn, so that the velocity which
/// it leaves is that of the middle of a step.
static void turn_anchors(const rw_contact_task *task, const rw_block *block, float share)
{
    rw_contact *contact = block->contact;
    rw_couple steps = RW_LOAD_COUPLE(task, block, step);
    RW_EACH (side, 2) {
        rw_vector *anchor = side ? &contact->anchor_b : &contact->anchor_a;
        rw_vector way = rw_contract(*anchor, side ? steps.b.angular : steps.a.angular);
        *anchor = rw_select_vector(block->response->riding[side],
                                   rw_add_scaled(*anchor, way, rw_splat(share)), *anchor);
    }
}

/// The factor that makes an impulse of a velocity, as far as the limit allows. Lengths are compared
/// as velocities, since the square of an impulse can overflow.
RW_INLINE rw_real limited_mass(rw_yield yield, rw_real length, rw_real limit)
{
    return rw_min(yield.mass, limit / rw_max(length, rw_splat(1e-12f)));
}

/// Friction, which has given the impulse `so_far`, stops what sliding it can. Returns its new sum.
RW_INLINE rw_vector rub(const rw_block *block, rw_couple *couple, rw_vector so_far, rw_real limit)
{
    const rw_contact *contact = block->contact;
    rw_yield yield = block->response->friction;
    rw_vector wanted =
        rw_add_scaled(rw_reject(rw_slip_of(contact, couple), contact->normal), so_far, yield.give);
    rw_vector sum = rw_scale(wanted, limited_mass(yield, rw_length(wanted), limit));
    rw_apply_at_anchors(block, couple, rw_sub(sum, so_far));
    return sum;
}

/// As rub, against a spin. Returns the new sum.
RW_INLINE rw_bivector resist(const rw_block *block, rw_couple *couple, rw_bivector spin,
                             rw_yield yield, rw_bivector so_far, rw_real limit)
{
    rw_bivector wanted = rw_bivector_sub(rw_bivector_scale(so_far, yield.give), spin);
    rw_bivector sum =
        rw_bivector_scale(wanted, limited_mass(yield, rw_bivector_length(wanted), limit));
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

static void note_residual(const rw_block *block, rw_real pressed, rw_vector rubbed,
                          rw_contact_notes *found)
{
    rw_real speed = rw_max(pressed, rw_length(rw_scale(rubbed, block->response->friction.give)));
    for (int lane = 0; lane < RW_LANES; lane++)
        found->residual = speed[lane] > found->residual ? speed[lane] : found->residual;
}

RW_INLINE void relax(const rw_contact_task *task, const rw_block *block, rw_contact_notes *found)
{
    rw_contact *contact = block->contact;
    rw_response *response = block->response;
    if (task->repeats)
        response->given -= response->carried;
    else
        follow(task, block, found);
    if (response->rides)
        turn_anchors(task, block, task->repeats ? -0.5f : 0.5f);
    rw_couple couple = RW_LOAD_COUPLE(task, block, velocity);
    rw_parting parting = rw_parting_of(contact, &couple), before = parting;
    rw_mask bounces = contact->restitution > 0;
    rw_load load = {0};
    rw_real zero = rw_splat(0), carried = zero, residual = zero;
    for (int i = 0; i < response->count; i++) {
        rw_contact_point *point = &contact->points[i];
        rw_real allowed = rw_max(point->separation, zero) * (1 / task->substep);
        rw_real excess = rw_parting_at(&parting, point) + allowed;
        rw_real impulse = rw_max(-response->points[i].mass * excess, -point->impulse);
        // An impact that has not begun is left whole to the next substep.
        rw_mask waits = (bounces | ((point->impulse == 0) & (point->separation > 0))) &
                        (impulse > response->carried);
        impulse = rw_only_if(~waits, impulse);
        point->impulse += impulse;
        carried += point->impulse;
        rw_press_point(block, i, impulse, &parting, &load);
        if (task->raised)
            residual = rw_max(residual, rw_only_if(point->impulse > 0, rw_max(excess, -excess)));
    }
    note_hit(block, &before, load.total);
    response->carried = carried;
    response->given += carried;
    rw_apply_load(block, &couple, &load);

    if (RW_DIM > 2 && response->count > 1)
        contact->twist_impulse = resist(
            block, &couple, rw_bivector_reject(relative_spin(&couple), contact->normal),
            response->twist, contact->twist_impulse, contact->friction * carried * response->lever);
    if (response->rolls)
        contact->rolling_impulse =
            resist(block, &couple, relative_spin(&couple), rolling_yield(block),
                   contact->rolling_impulse, contact->rolling_lever * carried);
    rw_vector friction =
        rub(block, &couple, contact->friction_impulse, contact->friction * carried);
    if (task->raised)
        note_residual(block, residual, rw_sub(friction, contact->friction_impulse), found);
    contact->friction_impulse = friction;
    rw_store_velocities(task, block, &couple);
    if (response->rides)
        turn_anchors(task, block, 0.5f);
}

typedef void block_work(const rw_contact_task *task, const rw_block *block,
                        rw_contact_notes *found);

RW_INLINE void for_each_block(const rw_contact_task *shared, const rw_contact_set *set,
                              rw_range blocks, rw_contact_notes *found, block_work *work)
{
    const rw_contact_task task = *shared; // which no store to a body can change
    for (uint32_t index = blocks.begin; index < blocks.end; index++) {
        rw_prefetch_after(&task, set, index, blocks.end);
        rw_block block = rw_block_at(&task, set, index);
        work(&task, &block, found);
    }
}

#define DEFINE_KERNEL(work)                                                                        \
    static void work##_in(const rw_contact_task *task, const rw_contact_set *set, rw_range blocks, \
                          rw_contact_notes *found)                                                 \
    {                                                                                              \
        for_each_block(task, set, blocks, found, work);                                            \
    }

DEFINE_KERNEL(find_bounces)
DEFINE_KERNEL(follow)
DEFINE_KERNEL(push)
DEFINE_KERNEL(relax)
DEFINE_KERNEL(list_hits)

const rw_contact_solver *RW_IN_LANES(rw_contact_solver)(void)
{
    static const rw_contact_solver solver = {
        .lanes = RW_LANES,
        .passes = {[RW_PREPARE] = rw_prepare_contacts,
                   [RW_FIND_BOUNCES] = find_bounces_in,
                   [RW_FOLLOW] = follow_in,
                   [RW_PUSH] = push_in,
                   [RW_RELAX] = relax_in,
                   [RW_LIST_HITS] = list_hits_in},
        .response_sizes = {RW_RESPONSE_SIZE(1), RW_RESPONSE_SIZE(RW_MAX_POINTS)},
        .coupling_sizes = {RW_COUPLING_SIZE(1), RW_COUPLING_SIZE(RW_MAX_POINTS)},
    };
    return &solver;
}
