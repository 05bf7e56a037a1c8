/// A body's parts in the broad phase. Their proxies cover all that they will reach in a tick.
#ifndef RW_WORLD_COLLIDERS_H
#define RW_WORLD_COLLIDERS_H

#include "world/level.h"
#include "world/pair.h"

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
void rw_update_collider_trees(rw_world *world, uint32_t slot);

/// The speed of a body's surface at this spin. A long body that rolls has little of it.
float rw_speed_within_extents(const rw_body *body, rw_bivector spin);

/// The most that a spin, of this length, moves a body's surface in a second.
RW_INLINE float rw_surface_speed(const rw_body *body, rw_bivector spin, float length)
{
    float speed = length * body->shape->turn_radius;
    return body->shape->has_extents ? rw_min(speed, rw_speed_within_extents(body, spin)) : speed;
}

/// Sets how the body is about to move, from its velocity.
RW_INLINE void rw_predict_motion(rw_world *world, uint32_t slot)
{
    const rw_motion *velocity = &world->bodies.states[slot].velocity;
    rw_motion_bound *bound = &world->bodies.motion_bounds[slot];
    bound->next_shift = rw_scale(velocity->linear, world->tick_time);
    const rw_body *body = rw_body_at(world, slot);
    float speed = rw_surface_speed(body, velocity->angular, rw_bivector_length(velocity->angular));
    bound->next_turn = rw_min(speed * world->tick_time, body->shape->turn_radius);
}

/// How far turning will move the body's surface in a subtick of this level.
RW_INLINE float rw_turn_ahead(const rw_world *world, uint32_t slot, uint32_t level)
{
    float whole = world->bodies.motion_bounds[slot].next_turn;
    if (level == 0 || whole == 0)
        return whole;
    const rw_body *body = rw_body_at(world, slot);
    if (whole < body->shape->turn_radius)
        return whole * rw_tick_fraction(level);
    rw_bivector spin = world->bodies.states[slot].velocity.angular;
    float speed = rw_surface_speed(body, spin, rw_bivector_length(spin));
    return rw_min(speed * rw_seconds_of(world, rw_span_of(level)), whole);
}

/// Lists new bounds for those of the body's proxies that no longer fit, and renews its proxy_slack.
void rw_list_refits(rw_world *world, uint32_t slot, rw_refits *refits);

/// Gives them new proxies, and wakes nothing. Those of a static body follow from its pose alone.
void rw_place_colliders(rw_world *world, uint32_t slot);

#endif
