/// Finds how contacts respond to impulses. Their geometry is then held fixed for the subtick.
#include "dynamics/contact_block.h"

#include "core/tuning.h"

/// Below this fraction of a contact's whole inverse mass, it counts as locked in a direction.
#define MIN_INVERSE_MASS 1e-5f

RW_INLINE rw_effective_mass effective_mass_of(rw_real inverse, rw_real least)
{
    rw_mask movable = inverse > least;
    return (rw_effective_mass){rw_only_if(movable, inverse),
                               rw_only_if(movable, 1 / rw_select(movable, inverse, rw_splat(1)))};
}

/// Returns the lanes in which the body is isotropic.
RW_INLINE rw_mask read_inverse_mass(const rw_contact_task *task, const rw_block *block, int side)
{
    const rw_word *slots = side ? &block->contact->b : &block->contact->a;
    rw_real row[RW_INVERSE_MASS_LENGTH];
    rw_gather(row, rw_rows_at(task->inverse_masses, RW_INVERSE_MASS_LENGTH, slots).of,
              RW_INVERSE_MASS_LENGTH);
    if (task->anisotropic)
        RW_EACH_AXIS (i)
            block->tensors->inverse_mass[side].c[i] = row[i];
    block->response->inverse_mass[side] = row[0];
    block->response->inverse_moment[side] = row[RW_DIM];
    return row[RW_DIM] >= 0;
}

/// What a unit impulse along the normal, at the anchors, does.
typedef struct unit_response {
    rw_normal_velocity normal_velocity;
    rw_real least; ///< inverse mass that counts
} unit_response;

RW_INLINE void set_point_response(const rw_block *block, int i, const unit_response *at_anchors,
                                  rw_vector gradient)
{
    rw_vector offset = block->contact->points[i].offset;
    rw_real speed =
        at_anchors->normal_velocity.speed + rw_dot(at_anchors->normal_velocity.gradient, offset);
    rw_real mass = effective_mass_of(speed + rw_dot(gradient, offset), at_anchors->least).mass;
    block->response->points[i] =
        (rw_point_response){rw_only_if(block->contact->count > (uint32_t)i, mass), speed};
}

RW_INLINE unit_response prepare_isotropic(const rw_block *block)
{
    const rw_contact *contact = block->contact;
    rw_response *response = block->response;
    rw_real inverse = response->inverse_mass[0] + response->inverse_mass[1];
    unit_response at_anchors = {.normal_velocity.speed = inverse};
    RW_EACH (side, 2) {
        rw_vector anchor = side ? contact->anchor_b : contact->anchor_a;
        rw_vector aside = rw_reject(anchor, contact->normal);
        rw_real moment = response->inverse_moment[side];
        at_anchors.normal_velocity.gradient =
            rw_add_scaled(at_anchors.normal_velocity.gradient, aside, moment);
        at_anchors.normal_velocity.speed += moment * rw_dot(aside, aside);
        // Friction has one mass, that of its lightest direction. From 3D on, one lies across the
        // whole anchor.
        rw_vector lever = RW_DIM == 2 ? rw_sub(anchor, aside) : anchor;
        inverse += moment * rw_dot(lever, lever);
    }
    response->gradient = at_anchors.normal_velocity.gradient;
    response->friction = effective_mass_of(inverse, rw_splat(0));
    response->twist =
        effective_mass_of(response->inverse_moment[0] + response->inverse_moment[1], rw_splat(0));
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

static rw_effective_mass friction_mass(rw_tensor inverse, rw_vector normal)
{
    rw_effective_mass whole = effective_mass_of(rw_tensor_trace(&inverse), rw_splat(0));
    RW_EACH (i, RW_TRIANGLE(RW_DIM))
        inverse.c[i] *= whole.mass;
    return effective_mass_of(largest_across(&inverse, normal) * whole.inverse,
                             MIN_INVERSE_MASS * whole.inverse);
}

/// Not inlined, since it is long.
static rw_tensor inverse_mass_at(const rw_inertia *inverse_inertia, rw_vector arm)
{
    return rw_inertia_at(inverse_inertia, arm);
}

static void read_inertia(const rw_contact_task *task, rw_inertia *inverse_inertia,
                         const rw_word *slots)
{
    rw_inertia_row row;
    rw_gather_long(row.c, rw_rows_at(task->inertias, RW_INERTIA_LENGTH, slots), sizeof row);
    *inverse_inertia = row.inverse;
}

RW_INLINE rw_effective_mass select_mass(rw_mask condition, rw_effective_mass yes,
                                        rw_effective_mass no)
{
    return (rw_effective_mass){rw_select(condition, yes.inverse, no.inverse),
                               rw_select(condition, yes.mass, no.mass)};
}

/// Replaces what prepare_isotropic found, in the lanes where it does not hold.
static unit_response prepare_anisotropic(const rw_contact_task *task, const rw_block *block,
                                         rw_mask isotropic, unit_response at_anchors)
{
    const rw_contact *contact = block->contact;
    rw_response *response = block->response;
    rw_vector normal = contact->normal, gradient = {0};
    rw_tensor inverse = {0}, tilt = {0};
    rw_real turning = rw_splat(0);
    for (int side = block->a_is_fixed; side < 2; side++) {
        rw_inertia *inverse_inertia = &block->tensors->inverse_inertia[side];
        read_inertia(task, inverse_inertia, side ? &contact->b : &contact->a);
        rw_vector anchor = side ? contact->anchor_b : contact->anchor_a;
        rw_tensor own_tilt = inverse_mass_at(inverse_inertia, normal);
        gradient = rw_add(gradient, rw_tensor_apply(&own_tilt, anchor));
        tilt = rw_tensor_add(tilt, own_tilt);
        inverse = rw_tensor_add(inverse, inverse_mass_at(inverse_inertia, anchor));
        RW_EACH_AXIS (i)
            RW_ENTRY(&inverse, i, i) += block->tensors->inverse_mass[side].c[i];
        turning += rw_inertia_trace(inverse_inertia);
    }

    rw_real speed = rw_dot(normal, rw_tensor_apply(&inverse, normal));
    at_anchors.normal_velocity.speed =
        rw_select(isotropic, at_anchors.normal_velocity.speed, speed);
    at_anchors.normal_velocity.gradient =
        rw_select_vector(isotropic, at_anchors.normal_velocity.gradient, gradient);
    at_anchors.least = rw_only_if(~isotropic, MIN_INVERSE_MASS * rw_tensor_trace(&inverse));
    for (int i = 0; i < response->count; i++) {
        rw_vector offset = contact->points[i].offset;
        block->tensors->gradients[i] =
            rw_select_vector(isotropic, rw_isotropic_gradient(response, offset),
                             rw_add(gradient, rw_tensor_apply(&tilt, offset)));
        set_point_response(block, i, &at_anchors, block->tensors->gradients[i]);
    }
    response->friction = select_mass(isotropic, response->friction, friction_mass(inverse, normal));
    block->tensors->rolling =
        select_mass(isotropic, response->twist, effective_mass_of(turning, rw_splat(0)));
    rw_effective_mass twist =
        effective_mass_of(turning - rw_tensor_trace(&tilt), MIN_INVERSE_MASS * turning);
    response->twist = select_mass(isotropic, response->twist, twist);
    return at_anchors;
}

/// Each point is a spring for the mass that it feels alone, so many points together are stiffer
/// than a substep can bear, and a stack of them starts to sway. They share that mass by how much
/// they overlap: in pressing straight down or, with the rest, in each way of tipping.
RW_INLINE void split_mass(rw_response *response, rw_real inverse)
{
    rw_real pressed = rw_splat(0), points = rw_splat(0);
    for (int i = 0; i < response->count; i++) {
        const rw_point_response *point = &response->points[i];
        pressed += point->speed * point->mass * point->speed;
        points += rw_only_if(point->mass > 0, rw_splat(1));
    }
    pressed /= rw_max(inverse, rw_splat(1e-30f));
    rw_real tilted = (points - pressed) * (1.0f / (RW_DIM - 1));
    rw_real excess =
        rw_max(pressed * (1 / RW_MAX_NORMAL_STIFFNESS), tilted * (1 / RW_MAX_TILT_STIFFNESS));
    rw_real fraction = 1 / rw_max(excess, rw_splat(1));
    for (int i = 0; i < response->count; i++)
        response->points[i].mass *= fraction;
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
RW_INLINE void detect_riding(const rw_contact_task *task, const rw_block *block,
                             const rw_body_pair *bodies)
{
    const rw_contact *contact = block->contact;
    rw_response *response = block->response;
    rw_bivector apart = rw_bivector_sub(bodies->b.angular, bodies->a.angular);
    rw_real arms[2] = {rw_dot(contact->anchor_a, contact->anchor_a),
                       rw_dot(contact->anchor_b, contact->anchor_b)};
    // The anchor of a fixed body tells nothing of its size.
    rw_real rolling =
        rw_bivector_dot(apart, apart) * (block->a_is_fixed ? arms[1] : rw_min(arms[0], arms[1]));
    rw_vector slip = rw_slip_of(contact, bodies);
    rw_real relative = rw_max(rolling, rw_dot(slip, slip));
    RW_EACH (side, 2) {
        rw_bivector spin = side ? bodies->b.angular : bodies->a.angular;
        rw_real square = rw_bivector_dot(spin, spin);
        response->riding[side] = (relative < 0.01f * square * arms[side]) &
                                 (square * (task->substep * task->substep) > 1e-9f);
    }
    response->rides = rw_any(response->riding[0] | response->riding[1]);
}

RW_INLINE void reset_hits(const rw_contact_task *task, const rw_block *block, rw_real last_impulse)
{
    rw_response *response = block->response;
    rw_real along = rw_splat(0);
    RW_EACH_AXIS (i)
        along += block->contact->normal.c[i] * task->gravity_speed[i];
    rw_real speed = rw_max(rw_max(along, -along), rw_splat(task->min_impact_speed));
    response->min_hit_impulse = speed * response->points[0].mass;
    response->last_impulse = last_impulse;
    response->total_impulse = response->hit_speed = rw_splat(0);
}

/// To the bit, or else a lane's result would depend on the others.
RW_INLINE bool is_zero(const rw_movement *movement)
{
    rw_word bits = {0};
    RW_EACH_AXIS (i)
        bits |= (rw_word)movement->linear.c[i];
    RW_EACH_PLANE (p)
        bits |= (rw_word)movement->angular.c[p];
    return !rw_any(bits != 0);
}

RW_INLINE void warm_start(const rw_contact_task *task, const rw_block *block)
{
    const rw_contact *contact = block->contact;
    rw_impulse_sum normal_sum = {0};
    for (int i = 0; i < block->response->count; i++)
        rw_add_to_sum(&normal_sum, &contact->points[i], contact->points[i].impulse);
    rw_vector impulse = rw_add_scaled(contact->friction_impulse, contact->normal, normal_sum.total);
    rw_bivector turn =
        rw_bivector_add(rw_wedge(normal_sum.moment, contact->normal),
                        rw_bivector_add(contact->twist_impulse, contact->rolling_impulse));
    block->response->a_is_still = false;
    rw_body_pair bodies = RW_GATHER_BODIES(task, block, velocity);
    block->response->a_is_still = block->a_is_fixed && is_zero(&bodies.a);
    detect_riding(task, block, &bodies);
    reset_hits(task, block, normal_sum.total);
    rw_apply_linear_impulse(block, &bodies, impulse);
    rw_apply_angular_impulse(block, &bodies,
                             rw_bivector_add(rw_wedge(contact->anchor_a, impulse), turn),
                             rw_bivector_add(rw_wedge(contact->anchor_b, impulse), turn));
    rw_store_velocities(task, block, &bodies);
}

void rw_prepare_contacts(const rw_contact_task *task, const rw_contact_set *set, rw_range blocks,
                         rw_contact_output *output)
{
    (void)output;
    for (uint32_t index = blocks.begin; index < blocks.end; index++) {
        rw_prefetch_after(task, set, index, blocks.end);
        rw_block block = rw_block_at(task, set, index);
        const rw_contact *contact = block.contact;
        rw_response *response = block.response;
        rw_mask isotropic = read_inverse_mass(task, &block, 0) & read_inverse_mass(task, &block, 1);
        response->count = (int)set->points;
        while (response->count > 1 && !rw_any(contact->count >= (uint32_t)response->count))
            response->count--;
        response->isotropic = block.isotropic = !rw_any(~isotropic);
        response->rolls = rw_any(contact->rolling_lever > 0);
        response->bouncy = rw_any(contact->restitution > 0);

        unit_response at_anchors = prepare_isotropic(&block);
        if (response->isotropic)
            for (int i = 0; i < response->count; i++)
                set_point_response(&block, i, &at_anchors,
                                   rw_isotropic_gradient(response, contact->points[i].offset));
        else
            at_anchors = prepare_anisotropic(task, &block, isotropic, at_anchors);
        if (RW_DIM > 2 && response->count > 1) {
            split_mass(response, at_anchors.normal_velocity.speed);
            response->lever = lever_of(&block);
        }
        warm_start(task, &block);
    }
}
