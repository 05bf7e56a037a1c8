/// What the passes share: a block of contacts with its scratch, and its two bodies in each lane.
#ifndef RW_DYNAMICS_CONTACT_BLOCK_H
#define RW_DYNAMICS_CONTACT_BLOCK_H

#include "dynamics/contact_solver.h"
#include "dynamics/gather.h"

#include "core/memory.h"

/// An effective mass, and its inverse: the velocity that a unit impulse gives. Both are 0 along a
/// direction in which neither body can move.
typedef struct rw_effective_mass {
    rw_real inverse, mass;
} rw_effective_mass;

typedef struct rw_point_response {
    rw_real mass;
    rw_real speed; ///< that a unit impulse here gives the anchors
} rw_point_response;

/// How a block's contacts respond to impulses, for one subtick.
typedef struct rw_response {
    int count;         ///< the most points in any lane
    uint8_t isotropic; ///< no bool, since preparing finds it with whatever the scratch last held
    bool rolls, bouncy, rides;
    bool a_is_still;   ///< in all lanes, so that it need not be read
    rw_mask riding[2]; ///< the anchor turns with its body
    rw_real inverse_mass[2], inverse_moment[2];
    rw_vector gradient; ///< that a unit impulse at the anchors gives isotropic bodies
    rw_effective_mass friction, twist;
    rw_real lever; ///< against twisting: how far the load lies from the anchors, on average
    rw_real min_hit_impulse; ///< the impulse of the gentlest hit
    rw_real last_impulse;    ///< along the normal, in the last substep
    rw_real total_impulse;   ///< the same, in all so far
    rw_real hit_speed;       ///< or 0
    rw_point_response points[RW_MAX_POINTS];
} rw_response;

/// The rest of the response, for a block in which some body is anisotropic. An isotropic lane gets
/// the same bits from it as without, so that the vector width decides nothing.
typedef struct rw_mass_tensors {
    rw_vector inverse_mass[2];
    rw_inertia inverse_inertia[2];
    rw_effective_mass rolling;          ///< for isotropic bodies it is as the twist
    rw_vector gradients[RW_MAX_POINTS]; ///< that a unit impulse at each point gives
} rw_mass_tensors;

#define RW_RESPONSE_SIZE(capacity)                                                                 \
    (offsetof(rw_response, points) + (capacity) * sizeof(rw_point_response))
#define RW_TENSORS_SIZE(capacity)                                                                  \
    (offsetof(rw_mass_tensors, gradients) + (capacity) * sizeof(rw_vector))

typedef struct rw_block {
    rw_contact *contact;
    rw_response *response;
    rw_mass_tensors *tensors;
    bool a_is_fixed;
    bool isotropic; ///< as in the response
} rw_block;

RW_INLINE rw_block rw_block_at(const rw_contact_task *task, const rw_contact_set *set, size_t index)
{
    size_t tensors_size = task->anisotropic ? RW_TENSORS_SIZE(set->points) : 0;
    rw_response *response =
        (rw_response *)((char *)set->responses + index * RW_RESPONSE_SIZE(set->points));
    return (rw_block){
        (rw_contact *)((char *)set->words + index * rw_contact_size(set->points)),
        response,
        (rw_mass_tensors *)((char *)set->tensors + index * tensors_size),
        task->a_is_fixed,
        response->isotropic,
    };
}

/// In a world that outgrows the cache, asks early for what the next blocks will need.
RW_INLINE void rw_prefetch_after(const rw_contact_task *task, const rw_contact_set *set,
                                 size_t index, size_t end)
{
    if (!task->large || index + 2 >= end)
        return;
    size_t size = rw_contact_size(set->points), response_size = RW_RESPONSE_SIZE(set->points);
    const char *next = (const char *)set->words + (index + 1) * size;
    rw_prefetch(next + size, size);
    rw_prefetch((const char *)set->responses + (index + 2) * response_size, response_size);
    for (int i = 0; i < 2 * RW_LANES; i++) // the slots of a, and then of b
        __builtin_prefetch(task->states +
                           (size_t)((const uint32_t *)next)[i] * 2 * RW_MOTION_LENGTH);
}

/// The velocities, or the deltas, of both bodies.
typedef struct rw_body_pair {
    rw_movement a, b;
} rw_body_pair;

/// `offset` is that of the one or the other in an rw_body_state.
RW_INLINE rw_body_pair rw_gather_bodies(const rw_contact_task *task, const rw_block *block,
                                        size_t offset)
{
    const size_t stride = sizeof(rw_body_state) / sizeof(rw_real);
    float *first = task->states + offset / sizeof(rw_real);
    rw_body_pair bodies;
    if (block->response->a_is_still) {
        RW_EACH_AXIS (i)
            bodies.a.linear.c[i] = rw_splat(0);
        RW_EACH_PLANE (p)
            bodies.a.angular.c[p] = rw_splat(0);
    } else {
        bodies.a = rw_load_movement(rw_rows_at(first, stride, &block->contact->a));
    }
    bodies.b = rw_load_movement(rw_rows_at(first, stride, &block->contact->b));
    return bodies;
}

#define RW_GATHER_BODIES(task, block, member)                                                      \
    rw_gather_bodies(task, block, offsetof(rw_body_state, member))

RW_INLINE void rw_store_velocities(const rw_contact_task *task, const rw_block *block,
                                   const rw_body_pair *bodies)
{
    if (!block->a_is_fixed)
        rw_store_movement(RW_ROWS(task->states, rw_body_state, velocity, &block->contact->a),
                          &bodies->a);
    rw_store_movement(RW_ROWS(task->states, rw_body_state, velocity, &block->contact->b),
                      &bodies->b);
}

RW_INLINE rw_bivector rw_spin_from(const rw_block *block, int side, rw_bivector impulse)
{
    if (block->isotropic)
        return rw_bivector_scale(impulse, block->response->inverse_moment[side]);
    return rw_inertia_apply(&block->tensors->inverse_inertia[side], impulse);
}

/// Gives b the angular impulse `on_b`, and a the opposite of `on_a`.
RW_INLINE void rw_apply_angular_impulse(const rw_block *block, rw_body_pair *bodies,
                                        rw_bivector on_a, rw_bivector on_b)
{
    if (!block->a_is_fixed)
        bodies->a.angular = rw_bivector_sub(bodies->a.angular, rw_spin_from(block, 0, on_a));
    bodies->b.angular = rw_bivector_add(bodies->b.angular, rw_spin_from(block, 1, on_b));
}

RW_INLINE rw_vector rw_velocity_from(const rw_block *block, int side, rw_vector impulse)
{
    if (block->isotropic)
        return rw_scale(impulse, block->response->inverse_mass[side]);
    return rw_stretch(impulse, block->tensors->inverse_mass[side]);
}

RW_INLINE void rw_apply_linear_impulse(const rw_block *block, rw_body_pair *bodies,
                                       rw_vector impulse)
{
    if (!block->a_is_fixed)
        bodies->a.linear = rw_sub(bodies->a.linear, rw_velocity_from(block, 0, impulse));
    bodies->b.linear = rw_add(bodies->b.linear, rw_velocity_from(block, 1, impulse));
}

RW_INLINE void rw_apply_at_anchors(const rw_block *block, rw_body_pair *bodies, rw_vector impulse)
{
    rw_apply_linear_impulse(block, bodies, impulse);
    rw_apply_angular_impulse(block, bodies, rw_wedge(block->contact->anchor_a, impulse),
                             rw_wedge(block->contact->anchor_b, impulse));
}

/// The velocity of a's anchor relative to b's.
RW_INLINE rw_vector rw_slip_of(const rw_contact *contact, const rw_body_pair *bodies)
{
    return rw_sub(rw_add(bodies->a.linear, rw_contract(contact->anchor_a, bodies->a.angular)),
                  rw_add(bodies->b.linear, rw_contract(contact->anchor_b, bodies->b.angular)));
}

/// The relative velocity along the normal. At an offset d it is speed + dot(gradient, d). The
/// points of a contact are solved on these n + 1 numbers, and the bodies get only the sum.
typedef struct rw_normal_velocity {
    rw_real speed;
    rw_vector gradient;
} rw_normal_velocity;

RW_INLINE rw_normal_velocity rw_normal_velocity_of(const rw_contact *contact,
                                                   const rw_body_pair *bodies)
{
    rw_vector tilt_a = rw_contract(contact->normal, bodies->a.angular);
    rw_vector tilt_b = rw_contract(contact->normal, bodies->b.angular);
    rw_real speed = rw_dot(contact->normal, rw_sub(bodies->b.linear, bodies->a.linear));
    return (rw_normal_velocity){
        speed + (rw_dot(contact->anchor_a, tilt_a) - rw_dot(contact->anchor_b, tilt_b)),
        rw_sub(tilt_a, tilt_b)};
}

RW_INLINE rw_real rw_normal_speed_at(const rw_normal_velocity *normal_velocity,
                                     const rw_contact_point *point)
{
    return rw_dot(normal_velocity->gradient, point->offset) + normal_velocity->speed;
}

RW_INLINE rw_vector rw_isotropic_gradient(const rw_response *response, rw_vector offset)
{
    return rw_add_scaled(response->gradient, offset,
                         response->inverse_moment[0] + response->inverse_moment[1]);
}

/// The sum of some impulses along the normal, and of their offsets times them.
typedef struct rw_impulse_sum {
    rw_real total;
    rw_vector moment;
} rw_impulse_sum;

RW_INLINE void rw_add_to_sum(rw_impulse_sum *normal_sum, const rw_contact_point *point,
                             rw_real impulse)
{
    normal_sum->total += impulse;
    normal_sum->moment = rw_add_scaled(normal_sum->moment, point->offset, impulse);
}

/// Takes into account an impulse at point i.
RW_INLINE void rw_add_point_impulse(const rw_block *block, int i, rw_real impulse,
                                    rw_normal_velocity *normal_velocity, rw_impulse_sum *normal_sum)
{
    const rw_contact_point *point = &block->contact->points[i];
    const rw_response *response = block->response;
    rw_vector gradient = block->isotropic ? rw_isotropic_gradient(response, point->offset)
                                          : block->tensors->gradients[i];
    normal_velocity->speed += response->points[i].speed * impulse;
    normal_velocity->gradient = rw_add_scaled(normal_velocity->gradient, gradient, impulse);
    rw_add_to_sum(normal_sum, point, impulse);
}

RW_INLINE void rw_apply_sum(const rw_block *block, rw_body_pair *bodies,
                            const rw_impulse_sum *normal_sum)
{
    const rw_contact *contact = block->contact;
    rw_vector moment_a = rw_add_scaled(normal_sum->moment, contact->anchor_a, normal_sum->total);
    rw_vector moment_b = rw_add_scaled(normal_sum->moment, contact->anchor_b, normal_sum->total);
    rw_apply_linear_impulse(block, bodies, rw_scale(contact->normal, normal_sum->total));
    rw_apply_angular_impulse(block, bodies, rw_wedge(moment_a, contact->normal),
                             rw_wedge(moment_b, contact->normal));
}

/// It has a name of its own for each dimension and width.
#define rw_prepare_contacts RW_IN_THIS_DIMENSION(RW_IN_LANES(rw_prepare_contacts))

rw_contact_kernel rw_prepare_contacts;

#endif
