/// What the passes share: a block of contacts with its scratch, and its two bodies in each lane.
#ifndef RW_DYNAMICS_CONTACT_BLOCK_H
#define RW_DYNAMICS_CONTACT_BLOCK_H

#include "dynamics/contact_solver.h"
#include "dynamics/gather.h"

#include "core/memory.h"

/// The velocity that a unit of impulse gives, and its inverse. Both are 0 where nothing yields.
typedef struct rw_yield {
    rw_real give, mass;
} rw_yield;

typedef struct rw_point_response {
    rw_real mass;
    rw_real speed; ///< that a unit impulse here gives the anchors
} rw_point_response;

/// How a block's contacts respond to impulses, for one subtick.
typedef struct rw_response {
    int count;     ///< the most points in any lane
    uint8_t plain; ///< no bool, since preparing finds it with whatever the scratch last held
    bool rolls, bouncy, rides;
    rw_mask riding[2]; ///< the anchor turns with its body
    rw_real inverse_mass[2], inverse_moment[2];
    rw_vector lean; ///< that a unit impulse at the anchors gives plain bodies
    rw_yield friction, twist;
    rw_real lever;     ///< against twisting: how far the load lies from the anchors, on average
    rw_real least_hit; ///< the impulse of the gentlest hit
    rw_real carried;   ///< along the normal, in the last substep
    rw_real given;     ///< the same, in all so far
    rw_real hit_speed; ///< or 0
    rw_point_response points[RW_MAX_POINTS];
} rw_response;

/// The rest of the response, for a block in which some body is not plain. A plain lane gets the
/// same bits from it as without, so that the vector width decides nothing.
typedef struct rw_coupling {
    rw_vector inverse_mass[2];
    rw_inertia inverse_inertia[2];
    rw_yield rolling;               ///< for plain bodies it is as the twist
    rw_vector leans[RW_MAX_POINTS]; ///< that a unit impulse at each point gives
} rw_coupling;

#define RW_RESPONSE_SIZE(room) (offsetof(rw_response, points) + (room) * sizeof(rw_point_response))
#define RW_COUPLING_SIZE(room) (offsetof(rw_coupling, leans) + (room) * sizeof(rw_vector))

typedef struct rw_block {
    rw_contact *contact;
    rw_response *response;
    rw_coupling *coupling;
    bool anchored;
    bool plain; ///< as in the response
} rw_block;

RW_INLINE rw_block rw_block_at(const rw_contact_task *task, const rw_contact_set *set, size_t index)
{
    size_t coupling_size = task->coupled ? RW_COUPLING_SIZE(set->points) : 0;
    rw_response *response =
        (rw_response *)((char *)set->responses + index * RW_RESPONSE_SIZE(set->points));
    return (rw_block){
        (rw_contact *)((char *)set->words + index * rw_contact_size(set->points)),
        response,
        (rw_coupling *)((char *)set->couplings + index * coupling_size),
        task->anchored,
        response->plain,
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
    for (size_t at = 0; at < size; at += RW_CACHE_LINE)
        __builtin_prefetch(next + size + at);
    for (size_t at = 0; at < response_size; at += RW_CACHE_LINE)
        __builtin_prefetch((const char *)set->responses + (index + 2) * response_size + at);
    for (int i = 0; i < 2 * RW_LANES; i++) // the slots of a, and then of b
        __builtin_prefetch(task->movers +
                           (size_t)((const uint32_t *)next)[i] * 2 * RW_MOTION_LENGTH);
}

/// The velocities, or the steps, of both bodies.
typedef struct rw_couple {
    rw_movement a, b;
} rw_couple;

#define RW_LOAD_COUPLE(task, block, member)                                                        \
    ((rw_couple){                                                                                  \
        rw_load_movement(RW_ROWS((task)->movers, rw_mover, member, &(block)->contact->a)),         \
        rw_load_movement(RW_ROWS((task)->movers, rw_mover, member, &(block)->contact->b))})

RW_INLINE void rw_store_velocities(const rw_contact_task *task, const rw_block *block,
                                   const rw_couple *couple)
{
    if (!block->anchored)
        rw_store_movement(RW_ROWS(task->movers, rw_mover, velocity, &block->contact->a),
                          &couple->a);
    rw_store_movement(RW_ROWS(task->movers, rw_mover, velocity, &block->contact->b), &couple->b);
}

RW_INLINE rw_bivector rw_spin_from(const rw_block *block, int side, rw_bivector impulse)
{
    if (block->plain)
        return rw_bivector_scale(impulse, block->response->inverse_moment[side]);
    return rw_inertia_apply(&block->coupling->inverse_inertia[side], impulse);
}

/// Gives b the angular impulse `on_b`, and a the opposite of `on_a`.
RW_INLINE void rw_turn_couple(const rw_block *block, rw_couple *couple, rw_bivector on_a,
                              rw_bivector on_b)
{
    if (!block->anchored)
        couple->a.angular = rw_bivector_sub(couple->a.angular, rw_spin_from(block, 0, on_a));
    couple->b.angular = rw_bivector_add(couple->b.angular, rw_spin_from(block, 1, on_b));
}

RW_INLINE rw_vector rw_velocity_from(const rw_block *block, int side, rw_vector impulse)
{
    if (block->plain)
        return rw_scale(impulse, block->response->inverse_mass[side]);
    return rw_stretch(impulse, block->coupling->inverse_mass[side]);
}

RW_INLINE void rw_shove_couple(const rw_block *block, rw_couple *couple, rw_vector impulse)
{
    if (!block->anchored)
        couple->a.linear = rw_sub(couple->a.linear, rw_velocity_from(block, 0, impulse));
    couple->b.linear = rw_add(couple->b.linear, rw_velocity_from(block, 1, impulse));
}

RW_INLINE void rw_apply_at_anchors(const rw_block *block, rw_couple *couple, rw_vector impulse)
{
    rw_shove_couple(block, couple, impulse);
    rw_turn_couple(block, couple, rw_wedge(block->contact->anchor_a, impulse),
                   rw_wedge(block->contact->anchor_b, impulse));
}

/// The velocity of a's anchor relative to b's.
RW_INLINE rw_vector rw_slip_of(const rw_contact *contact, const rw_couple *couple)
{
    return rw_sub(rw_add(couple->a.linear, rw_contract(contact->anchor_a, couple->a.angular)),
                  rw_add(couple->b.linear, rw_contract(contact->anchor_b, couple->b.angular)));
}

/// How the bodies part along the normal: a point at an offset d does so at speed + lean . d. The
/// points of a contact are solved on these n + 1 numbers, and the bodies get only the sum.
typedef struct rw_parting {
    rw_real speed;
    rw_vector lean;
} rw_parting;

RW_INLINE rw_parting rw_parting_of(const rw_contact *contact, const rw_couple *couple)
{
    rw_vector tip_a = rw_contract(contact->normal, couple->a.angular);
    rw_vector tip_b = rw_contract(contact->normal, couple->b.angular);
    rw_real speed = rw_dot(contact->normal, rw_sub(couple->b.linear, couple->a.linear));
    return (rw_parting){speed +
                            (rw_dot(contact->anchor_a, tip_a) - rw_dot(contact->anchor_b, tip_b)),
                        rw_sub(tip_a, tip_b)};
}

RW_INLINE rw_real rw_parting_at(const rw_parting *parting, const rw_contact_point *point)
{
    return rw_dot(parting->lean, point->offset) + parting->speed;
}

RW_INLINE rw_vector rw_plain_lean(const rw_response *response, rw_vector offset)
{
    return rw_add_scaled(response->lean, offset,
                         response->inverse_moment[0] + response->inverse_moment[1]);
}

/// The sum of some impulses along the normal, and of their offsets times them.
typedef struct rw_load {
    rw_real total;
    rw_vector moment;
} rw_load;

RW_INLINE void rw_add_to_load(rw_load *load, const rw_contact_point *point, rw_real impulse)
{
    load->total += impulse;
    load->moment = rw_add_scaled(load->moment, point->offset, impulse);
}

/// Takes into account an impulse at point i.
RW_INLINE void rw_press_point(const rw_block *block, int i, rw_real impulse, rw_parting *parting,
                              rw_load *load)
{
    const rw_contact_point *point = &block->contact->points[i];
    const rw_response *response = block->response;
    rw_vector lean =
        block->plain ? rw_plain_lean(response, point->offset) : block->coupling->leans[i];
    parting->speed += response->points[i].speed * impulse;
    parting->lean = rw_add_scaled(parting->lean, lean, impulse);
    rw_add_to_load(load, point, impulse);
}

RW_INLINE void rw_apply_load(const rw_block *block, rw_couple *couple, const rw_load *load)
{
    const rw_contact *contact = block->contact;
    rw_vector moment_a = rw_add_scaled(load->moment, contact->anchor_a, load->total);
    rw_vector moment_b = rw_add_scaled(load->moment, contact->anchor_b, load->total);
    rw_shove_couple(block, couple, rw_scale(contact->normal, load->total));
    rw_turn_couple(block, couple, rw_wedge(moment_a, contact->normal),
                   rw_wedge(moment_b, contact->normal));
}

/// It has a name of its own for each dimension and width.
#define rw_prepare_contacts RW_IN_THIS_DIMENSION(RW_IN_LANES(rw_prepare_contacts))

rw_contact_kernel rw_prepare_contacts;

#endif
