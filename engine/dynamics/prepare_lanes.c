/// Finds how contacts respond to impulses. Their geometry is then held fixed for the subtick.
#include "dynamics/contact_block.h"

#include "core/tuning.h"

/// Below this share of all that a contact yields, it counts as locked in a direction.
#define LEAST_GIVE 1e-5f

RW_INLINE rw_yield yield_of(rw_real give, rw_real least)
{
    rw_mask yields = give > least;
    return (rw_yield){rw_only_if(yields, give),
                      rw_only_if(yields, 1 / rw_select(yields, give, rw_splat(1)))};
}

/// Returns the lanes in which the body is plain.
RW_INLINE rw_mask read_mobility(const rw_contact_task *task, const rw_block *block, int side)
{
    const rw_word *slots = side ? &block->contact->b : &block->contact->a;
    rw_real row[RW_MOBILITY_LENGTH];
    rw_gather(row, rw_rows_at(task->mobilities, RW_MOBILITY_LENGTH, slots).of, RW_MOBILITY_LENGTH);
    if (task->coupled)
        RW_EACH_AXIS (i)
            block->coupling->inverse_mass[side].c[i] = row[i];
    block->response->inverse_mass[side] = row[0];
    block->response->inverse_moment[side] = row[RW_DIM];
    return row[RW_DIM] >= 0;
}

/// What a unit impulse along the normal, at the anchors, does.
typedef struct pressing {
    rw_parting parting;
    rw_real least; ///< give that counts
} pressing;

RW_INLINE void set_point_response(const rw_block *block, int i, const pressing *at_anchors,
                                  rw_vector lean)
{
    rw_vector offset = block->contact->points[i].offset;
    rw_real speed = at_anchors->parting.speed + rw_dot(at_anchors->parting.lean, offset);
    rw_real mass = yield_of(speed + rw_dot(lean, offset), at_anchors->least).mass;
    block->response->points[i] =
        (rw_point_response){rw_only_if(block->contact->count > (uint32_t)i, mass), speed};
}

RW_INLINE pressing prepare_plain(const rw_block *block)
{
    const rw_contact *contact = block->contact;
    rw_response *response = block->response;
    rw_real give = response->inverse_mass[0] + response->inverse_mass[1];
    pressing at_anchors = {.parting.speed = give};
    RW_EACH (side, 2) {
        rw_vector anchor = side ? contact->anchor_b : contact->anchor_a;
        rw_vector aside = rw_reject(anchor, contact->normal);
        rw_real moment = response->inverse_moment[side];
        at_anchors.parting.lean = rw_add_scaled(at_anchors.parting.lean, aside, moment);
        at_anchors.parting.speed += moment * rw_dot(aside, aside);
        // Friction has one mass, that of its lightest direction. From 3D on, one lies across the
        // whole anchor.
        rw_vector lever = RW_DIM == 2 ? rw_sub(anchor, aside) : anchor;
        give += moment * rw_dot(lever, lever);
    }
    response->lean = at_anchors.parting.lean;
    response->friction = yield_of(give, rw_splat(0));
    response->twist =
        yield_of(response->inverse_moment[0] + response->inverse_moment[1], rw_splat(0));
    return at_anchors;
}

/// At least the largest eigenvalue of a tensor across the normal: the bound of Wolkowicz and Styan,
/// which is exact up to 3D. The tensor's trace is near 1.
static rw_real largest_across(const rw_tensor *tensor, rw_vector normal)
{
    const float rank = RW_DIM - 1;
    rw_vector image = rw_tensor_apply(tensor, normal);
    rw_real along = rw_dot(image, normal), mean = (rw_tensor_trace(tensor) - along) / rank;
    rw_real squares = along * along - 2 * rw_dot(image, image);
    RW_EACH_AXIS (i)
        RW_EACH_AXIS (j)
            squares += RW_ENTRY(tensor, i, j) * RW_ENTRY(tensor, i, j);
    rw_real variance = rw_max(squares / rank - mean * mean, rw_splat(0));
    return mean + rw_sqrt(variance * (rank - 1));
}

static rw_yield friction_yield(rw_tensor give, rw_vector normal)
{
    rw_yield whole = yield_of(rw_tensor_trace(&give), rw_splat(0));
    RW_EACH (i, RW_TRIANGLE(RW_DIM))
        give.c[i] *= whole.mass;
    return yield_of(largest_across(&give, normal) * whole.give, LEAST_GIVE * whole.give);
}

/// Not inlined, since it is long.
static rw_tensor give_at(const rw_inertia *inverse, rw_vector arm)
{
    return rw_inertia_at(inverse, arm);
}

static void read_inertia(const rw_contact_task *task, rw_inertia *inverse, const rw_word *slots)
{
    rw_rows rows = rw_rows_at(task->inertias, RW_INERTIA_LENGTH, slots);
    rw_inertia_row row;
    for (int first = 0; first < RW_INERTIA_LENGTH; first += 4) {
        rw_gather(&row.c[first], rows.of, 4);
        RW_EACH (lane, RW_LANES)
            rows.of[lane] += 4;
    }
    *inverse = row.inverse;
}

RW_INLINE rw_yield select_yield(rw_mask condition, rw_yield yes, rw_yield no)
{
    return (rw_yield){rw_select(condition, yes.give, no.give),
                      rw_select(condition, yes.mass, no.mass)};
}

/// Replaces what prepare_plain found, in the lanes where it does not hold.
static pressing prepare_coupled(const rw_contact_task *task, const rw_block *block, rw_mask plain,
                                pressing at_anchors)
{
    const rw_contact *contact = block->contact;
    rw_response *response = block->response;
    rw_vector normal = contact->normal, lean = {0};
    rw_tensor give = {0}, tipping = {0};
    rw_real turning = rw_splat(0);
    for (int side = block->anchored; side < 2; side++) {
        rw_inertia *inverse = &block->coupling->inverse_inertia[side];
        read_inertia(task, inverse, side ? &contact->b : &contact->a);
        rw_vector anchor = side ? contact->anchor_b : contact->anchor_a;
        rw_tensor own_tipping = give_at(inverse, normal);
        lean = rw_add(lean, rw_tensor_apply(&own_tipping, anchor));
        tipping = rw_tensor_add(tipping, own_tipping);
        give = rw_tensor_add(give, give_at(inverse, anchor));
        RW_EACH_AXIS (i)
            RW_ENTRY(&give, i, i) += block->coupling->inverse_mass[side].c[i];
        turning += rw_inertia_trace(inverse);
    }

    rw_real speed = rw_dot(normal, rw_tensor_apply(&give, normal));
    at_anchors.parting.speed = rw_select(plain, at_anchors.parting.speed, speed);
    at_anchors.parting.lean = rw_select_vector(plain, at_anchors.parting.lean, lean);
    at_anchors.least = rw_only_if(~plain, LEAST_GIVE * rw_tensor_trace(&give));
    for (int i = 0; i < response->count; i++) {
        rw_vector offset = contact->points[i].offset;
        block->coupling->leans[i] =
            rw_select_vector(plain, rw_plain_lean(response, offset),
                             rw_add(lean, rw_tensor_apply(&tipping, offset)));
        set_point_response(block, i, &at_anchors, block->coupling->leans[i]);
    }
    response->friction = select_yield(plain, response->friction, friction_yield(give, normal));
    block->coupling->rolling = select_yield(plain, response->twist, yield_of(turning, rw_splat(0)));
    rw_yield twist = yield_of(turning - rw_tensor_trace(&tipping), LEAST_GIVE * turning);
    response->twist = select_yield(plain, response->twist, twist);
    return at_anchors;
}

/// Each point is a spring for the mass that it feels alone, so many points together are stiffer
/// than a substep can bear, and a stack of them starts to sway. They share that mass by how much
/// they overlap: in pressing straight down or, with the rest, in each way of tipping.
RW_INLINE void share_mass(rw_response *response, rw_real give)
{
    rw_real pressed = rw_splat(0), points = rw_splat(0);
    for (int i = 0; i < response->count; i++) {
        const rw_point_response *point = &response->points[i];
        pressed += point->speed * point->mass * point->speed;
        points += rw_only_if(point->mass > 0, rw_splat(1));
    }
    pressed /= rw_max(give, rw_splat(1e-30f));
    rw_real tipped = (points - pressed) * (1.0f / (RW_DIM - 1));
    rw_real excess =
        rw_max(pressed * (1 / RW_MAX_PRESSING_OVERLAP), tipped * (1 / RW_MAX_TIPPING_OVERLAP));
    rw_real share = 1 / rw_max(excess, rw_splat(1));
    for (int i = 0; i < response->count; i++)
        response->points[i].mass *= share;
}

/// By the loads of the last tick, or for a new contact evenly.
RW_INLINE rw_real lever_of(const rw_block *block)
{
    rw_real sum = rw_splat(0), total = rw_splat(1e-36f);
    for (int i = 0; i < block->response->count; i++) {
        const rw_contact_point *point = &block->contact->points[i];
        rw_real weight = point->impulse + 1e-9f * block->response->points[i].mass;
        sum += weight * rw_length(point->offset);
        total += weight;
    }
    return sum / total;
}

/// A body on a turntable would be carried along a tangent if the anchors stood still.
RW_INLINE void note_riding(const rw_contact_task *task, const rw_block *block,
                           const rw_couple *couple)
{
    const rw_contact *contact = block->contact;
    rw_response *response = block->response;
    rw_bivector apart = rw_bivector_sub(couple->b.angular, couple->a.angular);
    rw_real arms[2] = {rw_dot(contact->anchor_a, contact->anchor_a),
                       rw_dot(contact->anchor_b, contact->anchor_b)};
    // The anchor of what does not yield tells nothing of its size.
    rw_real rolling =
        rw_bivector_dot(apart, apart) * (block->anchored ? arms[1] : rw_min(arms[0], arms[1]));
    rw_vector slip = rw_slip_of(contact, couple);
    rw_real parting = rw_max(rolling, rw_dot(slip, slip));
    RW_EACH (side, 2) {
        rw_bivector spin = side ? couple->b.angular : couple->a.angular;
        rw_real square = rw_bivector_dot(spin, spin);
        response->riding[side] = (parting < 0.01f * square * arms[side]) &
                                 (square * (task->substep * task->substep) > 1e-9f);
    }
    response->rides = rw_any(response->riding[0] | response->riding[1]);
}

RW_INLINE void await_hits(const rw_contact_task *task, const rw_block *block, rw_real carried)
{
    rw_response *response = block->response;
    rw_real along = rw_splat(0);
    RW_EACH_AXIS (i)
        along += block->contact->normal.c[i] * task->fall[i];
    rw_real speed = rw_max(rw_max(along, -along), rw_splat(task->least_speed));
    response->least_hit = speed * response->points[0].mass;
    response->carried = carried;
    response->given = response->hit_speed = rw_splat(0);
}

RW_INLINE void warm_start(const rw_contact_task *task, const rw_block *block)
{
    const rw_contact *contact = block->contact;
    rw_load load = {0};
    for (int i = 0; i < block->response->count; i++)
        rw_add_to_load(&load, &contact->points[i], contact->points[i].impulse);
    rw_vector impulse = rw_add_scaled(contact->friction_impulse, contact->normal, load.total);
    rw_bivector turn =
        rw_bivector_add(rw_wedge(load.moment, contact->normal),
                        rw_bivector_add(contact->twist_impulse, contact->rolling_impulse));
    rw_couple couple = RW_LOAD_COUPLE(task, block, velocity);
    note_riding(task, block, &couple);
    await_hits(task, block, load.total);
    rw_shove_couple(block, &couple, impulse);
    rw_turn_couple(block, &couple, rw_bivector_add(rw_wedge(contact->anchor_a, impulse), turn),
                   rw_bivector_add(rw_wedge(contact->anchor_b, impulse), turn));
    rw_store_velocities(task, block, &couple);
}

void rw_prepare_contacts(const rw_contact_task *task, const rw_contact_set *set, rw_range blocks,
                         rw_contact_notes *found)
{
    (void)found;
    for (uint32_t index = blocks.begin; index < blocks.end; index++) {
        rw_prefetch_after(task, set, index, blocks.end);
        rw_block block = rw_block_at(task, set, index);
        const rw_contact *contact = block.contact;
        rw_response *response = block.response;
        rw_mask plain = read_mobility(task, &block, 0) & read_mobility(task, &block, 1);
        response->count = (int)set->points;
        while (response->count > 1 && !rw_any(contact->count >= (uint32_t)response->count))
            response->count--;
        response->plain = block.plain = !rw_any(~plain);
        response->rolls = rw_any(contact->rolling_lever > 0);
        response->bouncy = rw_any(contact->restitution > 0);

        pressing at_anchors = prepare_plain(&block);
        if (response->plain)
            for (int i = 0; i < response->count; i++)
                set_point_response(&block, i, &at_anchors,
                                   rw_plain_lean(response, contact->points[i].offset));
        else
            at_anchors = prepare_coupled(task, &block, plain, at_anchors);
        if (RW_DIM > 2 && response->count > 1) {
            share_mass(response, at_anchors.parting.speed);
            response->lever = lever_of(&block);
        }
        warm_start(task, &block);
    }
}
