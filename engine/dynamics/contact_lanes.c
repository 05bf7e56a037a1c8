/// The two passes of every substep: solve with a bias, and after the bodies have moved, relax
/// without one.
#include "dynamics/contact_block.h"

#include "core/tuning.h"

/// A hit is an impulse that more than doubles the load. `before` is how the bodies came.
RW_INLINE void detect_hit(const rw_block *block, const rw_normal_velocity *before, rw_real added)
{
    rw_response *response = block->response;
    rw_mask hits = added > response->last_impulse + response->min_hit_impulse;
    if (__builtin_expect(!rw_any(hits), true))
        return;
    rw_real speed = rw_splat(0);
    for (int i = 0; i < response->count; i++) {
        const rw_contact_point *point = &block->contact->points[i];
        speed = rw_max(speed, rw_only_if(point->impulse > 0, -rw_normal_speed_at(before, point)));
    }
    hits &= speed * response->points[0].mass > response->min_hit_impulse;
    response->hit_speed = rw_max(response->hit_speed, rw_only_if(hits, speed));
}

static void list_lanes(const rw_block *block, rw_mask lanes, rw_contact_output *output)
{
    for (int lane = 0; lane < RW_LANES; lane++)
        if (lanes[lane])
            *rw_append(&output->hits) =
                (rw_contact_hit){block->contact->pair[lane], block->response->hit_speed[lane],
                                 block->response->total_impulse[lane]};
}

RW_INLINE void list_hits(const rw_contact_task *task, const rw_block *block,
                         rw_contact_output *output)
{
    (void)task;
    if (rw_any(block->response->hit_speed > 0))
        list_lanes(block, block->response->hit_speed > 0, output);
}

RW_INLINE void find_bounces(const rw_contact_task *task, const rw_block *block,
                            rw_contact_output *output)
{
    const rw_contact *contact = block->contact;
    if (!block->response->bouncy)
        return;
    rw_body_pair bodies = RW_GATHER_BODIES(task, block, velocity);
    rw_normal_velocity normal_velocity = rw_normal_velocity_of(contact, &bodies);
    rw_mask bouncing = {0};
    for (int i = 0; i < block->response->count; i++) {
        const rw_contact_point *point = &contact->points[i];
        rw_real closing = -rw_normal_speed_at(&normal_velocity, point);
        bouncing |= (closing > task->min_impact_speed) &
                    (point->separation < closing * (RW_BOUNCE_LOOKAHEAD * task->substep)) &
                    (closing * block->response->points[i].mass > point->impulse);
    }
    bouncing &= contact->restitution > 0;
    if (rw_any(bouncing))
        list_lanes(block, bouncing, output);
}

RW_INLINE void solve(const rw_contact_task *task, const rw_block *block, rw_contact_output *output)
{
    (void)output;
    rw_contact *contact = block->contact;
    rw_softness soft = task->softness;
    rw_body_pair bodies = RW_GATHER_BODIES(task, block, velocity);
    rw_normal_velocity normal_velocity = rw_normal_velocity_of(contact, &bodies),
                       before = normal_velocity;
    rw_impulse_sum normal_sum = {0};
    for (int i = 0; i < block->response->count; i++) {
        rw_contact_point *point = &contact->points[i];
        // Across a gap the bodies may come as fast as closes it, and no faster.
        rw_mask apart = point->separation > 0;
        rw_real bias =
            rw_select(apart, point->separation * (1 / task->substep),
                      rw_max(point->separation * soft.bias_rate, rw_splat(-RW_MAX_PUSH_SPEED)));
        rw_real mass = block->response->points[i].mass;
        rw_real at_rest = -(mass * bias) - rw_only_if(~apart, soft.impulse_scale * point->impulse);
        if (task->raised) // or a rise in level would fling apart what had sagged
            at_rest = rw_min(at_rest,
                             mass * rw_max(point->separation * -task->max_bias_rate, rw_splat(0)));
        rw_real scaled_mass = rw_select(apart, mass, mass * soft.mass_scale);
        rw_real impulse = rw_max(
            at_rest - scaled_mass * rw_normal_speed_at(&normal_velocity, point), -point->impulse);
        point->impulse += impulse;
        rw_add_point_impulse(block, i, impulse, &normal_velocity, &normal_sum);
    }
    detect_hit(block, &before, normal_sum.total);
    rw_apply_sum(block, &bodies, &normal_sum);
    rw_store_velocities(task, block, &bodies);
}

RW_INLINE void update_separations(const rw_contact_task *task, const rw_block *block,
                                  rw_contact_output *output)
{
    (void)output;
    rw_contact *contact = block->contact;
    rw_body_pair steps = RW_GATHER_BODIES(task, block, delta);
    rw_normal_velocity stepped = rw_normal_velocity_of(contact, &steps);
    for (int i = 0; i < block->response->count; i++)
        contact->points[i].separation += rw_normal_speed_at(&stepped, &contact->points[i]);
}

/// By a fraction of the last step. Friction acts halfway through that turn, so that the velocity
/// which it leaves is that of the middle of a step.
static void turn_anchors(const rw_contact_task *task, const rw_block *block, float fraction)
{
    rw_contact *contact = block->contact;
    rw_body_pair steps = RW_GATHER_BODIES(task, block, delta);
    RW_EACH (side, 2) {
        rw_vector *anchor = side ? &contact->anchor_b : &contact->anchor_a;
        rw_vector shift = rw_contract(*anchor, side ? steps.b.angular : steps.a.angular);
        *anchor = rw_select_vector(block->response->riding[side],
                                   rw_add_scaled(*anchor, shift, rw_splat(fraction)), *anchor);
    }
}

/// The factor that makes an impulse of a velocity, as far as the limit allows. Lengths are compared
/// as velocities, since the square of an impulse can overflow.
RW_INLINE rw_real limited_mass(rw_effective_mass effective, rw_real length, rw_real limit)
{
    return rw_min(effective.mass, limit / rw_max(length, rw_splat(1e-12f)));
}

/// What conveyors add to the slip.
static rw_vector surface_slip(const rw_contact_task *task, const rw_contact *contact)
{
    rw_vector_row a, b;
    rw_gather(a.c, rw_rows_at(task->surface_velocities, RW_VECTOR_LENGTH, &contact->a).of,
              RW_VECTOR_LENGTH);
    rw_gather(b.c, rw_rows_at(task->surface_velocities, RW_VECTOR_LENGTH, &contact->b).of,
              RW_VECTOR_LENGTH);
    return rw_sub(a.vector, b.vector);
}

/// Friction, which has given the impulse `accumulated`, stops what sliding it can. Returns its new
/// sum.
RW_INLINE rw_vector solve_friction(const rw_contact_task *task, const rw_block *block,
                                   rw_body_pair *bodies, rw_vector accumulated, rw_real limit)
{
    const rw_contact *contact = block->contact;
    rw_effective_mass effective = block->response->friction;
    rw_vector slip = rw_slip_of(contact, bodies);
    if (__builtin_expect(task->surface_velocities != NULL, false))
        slip = rw_add(slip, surface_slip(task, contact));
    rw_vector wanted =
        rw_add_scaled(rw_reject(slip, contact->normal), accumulated, effective.inverse);
    rw_vector sum = rw_scale(wanted, limited_mass(effective, rw_length(wanted), limit));
    rw_apply_at_anchors(block, bodies, rw_sub(sum, accumulated));
    return sum;
}

/// As solve_friction, against a spin. Returns the new sum.
RW_INLINE rw_bivector solve_angular_friction(const rw_block *block, rw_body_pair *bodies,
                                             rw_bivector spin, rw_effective_mass effective,
                                             rw_bivector accumulated, rw_real limit)
{
    rw_bivector wanted = rw_bivector_sub(rw_bivector_scale(accumulated, effective.inverse), spin);
    rw_bivector sum =
        rw_bivector_scale(wanted, limited_mass(effective, rw_bivector_length(wanted), limit));
    rw_bivector impulse = rw_bivector_sub(sum, accumulated);
    rw_apply_angular_impulse(block, bodies, impulse, impulse);
    return sum;
}

RW_INLINE rw_bivector relative_spin(const rw_body_pair *bodies)
{
    return rw_bivector_sub(bodies->b.angular, bodies->a.angular);
}

RW_INLINE rw_effective_mass rolling_mass(const rw_block *block)
{
    return block->isotropic ? block->response->twist : block->tensors->rolling;
}

static void track_residual(const rw_block *block, rw_real pressed, rw_vector friction_change,
                           rw_contact_output *output)
{
    rw_real speed =
        rw_max(pressed, rw_length(rw_scale(friction_change, block->response->friction.inverse)));
    for (int lane = 0; lane < RW_LANES; lane++)
        output->residual = speed[lane] > output->residual ? speed[lane] : output->residual;
}

RW_INLINE void relax(const rw_contact_task *task, const rw_block *block, rw_contact_output *output)
{
    rw_contact *contact = block->contact;
    rw_response *response = block->response;
    if (task->repeats)
        response->total_impulse -= response->last_impulse;
    else
        update_separations(task, block, output);
    if (response->rides)
        turn_anchors(task, block, task->repeats ? -0.5f : 0.5f);
    rw_body_pair bodies = RW_GATHER_BODIES(task, block, velocity);
    rw_normal_velocity normal_velocity = rw_normal_velocity_of(contact, &bodies),
                       before = normal_velocity;
    rw_mask bounces = contact->restitution > 0;
    rw_impulse_sum normal_sum = {0};
    rw_real zero = rw_splat(0), last_impulse = zero, residual = zero;
    for (int i = 0; i < response->count; i++) {
        rw_contact_point *point = &contact->points[i];
        rw_real allowed = rw_max(point->separation, zero) * (1 / task->substep);
        rw_real excess = rw_normal_speed_at(&normal_velocity, point) + allowed;
        rw_real impulse = rw_max(-response->points[i].mass * excess, -point->impulse);
        // An impact that has not begun is left whole to the next substep.
        rw_mask waits = (bounces | ((point->impulse == 0) & (point->separation > 0))) &
                        (impulse > response->last_impulse);
        impulse = rw_only_if(~waits, impulse);
        point->impulse += impulse;
        last_impulse += point->impulse;
        rw_add_point_impulse(block, i, impulse, &normal_velocity, &normal_sum);
        if (task->raised) // no repeat would mend a point that waits
            residual = rw_max(residual, rw_only_if((point->impulse > 0) & ~waits, rw_abs(excess)));
    }
    detect_hit(block, &before, normal_sum.total);
    response->last_impulse = last_impulse;
    response->total_impulse += last_impulse;
    rw_apply_sum(block, &bodies, &normal_sum);

    if (RW_DIM > 2 && response->count > 1)
        contact->twist_impulse = solve_angular_friction(
            block, &bodies, rw_bivector_reject(relative_spin(&bodies), contact->normal),
            response->twist, contact->twist_impulse,
            contact->friction * last_impulse * response->lever);
    if (response->rolls)
        contact->rolling_impulse =
            solve_angular_friction(block, &bodies, relative_spin(&bodies), rolling_mass(block),
                                   contact->rolling_impulse, contact->rolling_lever * last_impulse);
    rw_vector friction = solve_friction(task, block, &bodies, contact->friction_impulse,
                                        contact->friction * last_impulse);
    if (task->raised)
        track_residual(block, residual, rw_sub(friction, contact->friction_impulse), output);
    contact->friction_impulse = friction;
    rw_store_velocities(task, block, &bodies);
    if (response->rides)
        turn_anchors(task, block, 0.5f);
}

typedef void block_work(const rw_contact_task *task, const rw_block *block,
                        rw_contact_output *output);

RW_INLINE void for_each_block(const rw_contact_task *shared, const rw_contact_set *set,
                              rw_range blocks, rw_contact_output *output, block_work *work)
{
    const rw_contact_task task = *shared; // which no store to a body can change
    for (uint32_t index = blocks.begin; index < blocks.end; index++) {
        rw_prefetch_after(&task, set, index, blocks.end);
        rw_block block = rw_block_at(&task, set, index);
        work(&task, &block, output);
    }
}

#define DEFINE_KERNEL(work)                                                                        \
    static void work##_in(const rw_contact_task *task, const rw_contact_set *set, rw_range blocks, \
                          rw_contact_output *output)                                               \
    {                                                                                              \
        for_each_block(task, set, blocks, output, work);                                           \
    }

DEFINE_KERNEL(find_bounces)
DEFINE_KERNEL(update_separations)
DEFINE_KERNEL(solve)
DEFINE_KERNEL(relax)
DEFINE_KERNEL(list_hits)

const rw_contact_solver *RW_IN_LANES(rw_contact_solver)(void)
{
    static const rw_contact_solver solver = {
        .lanes = RW_LANES,
        .passes = {[RW_PREPARE] = rw_prepare_contacts,
                   [RW_FIND_BOUNCES] = find_bounces_in,
                   [RW_UPDATE_SEPARATIONS] = update_separations_in,
                   [RW_SOLVE] = solve_in,
                   [RW_RELAX] = relax_in,
                   [RW_LIST_HITS] = list_hits_in},
        .response_sizes = {RW_RESPONSE_SIZE(1), RW_RESPONSE_SIZE(RW_MAX_POINTS)},
        .tensors_sizes = {RW_TENSORS_SIZE(1), RW_TENSORS_SIZE(RW_MAX_POINTS)},
    };
    return &solver;
}
