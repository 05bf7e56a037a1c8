/// A body's parts in the broad phase. Their proxies cover all that they will reach in a tick.
#ifndef RW_WORLD_COLLIDERS_H
#define RW_WORLD_COLLIDERS_H

#include "world/level.h"

#define RW_EACH_COLLIDER(collider, world, slot)                                                    \
    for (uint32_t collider = rw_body_at(world, slot)->first_collider; (collider) != RW_NONE;       \
         (collider) = (world)->colliders.items[collider].next)

RW_INLINE const rw_part *rw_part_of(const rw_world *world, uint32_t collider)
{
    const rw_collider *own = &world->colliders.items[collider];
    return &rw_body_at(world, own->body)->shape->parts[own->part];
}

void rw_add_colliders(rw_world *world, uint32_t slot);

/// With their pairs.
void rw_remove_colliders(rw_world *world, uint32_t slot);

/// Takes them to the tree for the body's state.
void rw_transplant_colliders(rw_world *world, uint32_t slot);

/// Sets how the body is about to move, from its velocity.
RW_INLINE void rw_look_ahead(rw_world *world, uint32_t slot)
{
    const rw_motion *velocity = &world->bodies.movers[slot].velocity;
    rw_drift *drift = &world->bodies.drifts[slot];
    drift->next_shift = rw_scale(velocity->linear, world->tick_time);
    drift->next_turn = rw_min(rw_bivector_length(velocity->angular) * world->tick_time, 1) *
                       rw_body_at(world, slot)->shape->turn_reach;
}

/// How far turning will move the body's outline in a subtick of this level.
RW_INLINE float rw_turn_ahead(const rw_world *world, uint32_t slot, uint32_t level)
{
    float whole = world->bodies.drifts[slot].next_turn;
    if (level == 0 || whole == 0)
        return whole;
    float spin = rw_bivector_length(world->bodies.movers[slot].velocity.angular);
    return rw_min(spin * rw_seconds_of(world, rw_span_of(level)), 1) *
           rw_body_at(world, slot)->shape->turn_reach;
}

/// Whether the collider has outgrown its proxy, or the other way round. If so, writes new bounds.
bool rw_needs_new_bounds(const rw_world *world, uint32_t collider, rw_bounds *bounds);

/// Gives them new proxies, and wakes nothing. Those of a static body follow from its pose alone.
void rw_place_colliders(rw_world *world, uint32_t slot);

/// After a change to a body's pose, velocity or layer: its pairs are looked for again.
void rw_refit_colliders(rw_world *world, uint32_t slot);

#endif
