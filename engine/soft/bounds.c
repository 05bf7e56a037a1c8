#include "soft/bounds.h"

#include "soft/tuning.h"
#include "world/body_check.h"
#include "world/keep.h"

rw_vector rw_whole_metres(rw_vector point)
{
    RW_EACH_AXIS (i)
        point.c[i] = truncf(point.c[i]);
    return point;
}

RW_INLINE rw_bounds bounds_with(rw_bounds bounds, rw_vector point)
{
    return rw_bounds_union(bounds, (rw_bounds){point, point});
}

static rw_bounds bounds_of(const rw_soft_state *state)
{
    rw_bounds bounds = {state->particles->position, state->particles->position};
    for (uint32_t node = 1; node < state->node_count; node++)
        bounds = bounds_with(bounds, state->particles[node].position);
    return bounds;
}

// It goes by the positions as they are read, so that a body that passes does so again when added.
bool rw_is_soft_in_bounds(const rw_world *world, const rw_soft_state *state)
{
    rw_bounds bounds = rw_bounds_move(bounds_of(state), state->origin);
    return rw_is_in_range(bounds.low) && rw_is_in_range(bounds.high) &&
           rw_is_in_bounds(world, rw_scale(rw_add(bounds.low, bounds.high), 0.5f), 0);
}

static rw_vector nearest_in(rw_bounds bounds, rw_vector point)
{
    RW_EACH_AXIS (i)
        point.c[i] = rw_clamp(point.c[i], bounds.low.c[i], bounds.high.c[i]);
    return point;
}

/// No coordinate grows by this, so none is rounded.
static void move_origin(rw_soft_state *state, rw_bounds *bounds)
{
    rw_vector shift = rw_whole_metres(nearest_in(*bounds, (rw_vector){0}));
    if (rw_dot(shift, shift) == 0)
        return;
    state->origin = rw_add(state->origin, shift);
    *bounds = rw_bounds_move(*bounds, rw_negate(shift));
    for (uint32_t node = 0; node < state->node_count; node++) {
        state->particles[node].position = rw_sub(state->particles[node].position, shift);
        state->still_at[node] = rw_sub(state->still_at[node], shift);
    }
}

rw_bounds rw_reach_of(const rw_soft_body *body)
{
    const rw_soft_bounds *bounds = &body->bounds;
    return rw_bounds_widen(rw_bounds_move(bounds->swept, body->state.origin),
                           bounds->skin + bounds->margin);
}

/// A sleeper's proxy reaches to the bodies that it is attached to, so that their waking finds it.
static rw_bounds proxy_bounds(const rw_world *world, const rw_soft_body *body)
{
    rw_bounds bounds = rw_reach_of(body);
    for (uint32_t i = 0; !body->state.awake && i < body->state.attachments.count; i++) {
        uint32_t slot = rw_id_map_find(&world->bodies.by_id, body->state.attachments.items[i].body);
        uint32_t collider = rw_body_at(world, slot)->first_collider;
        if (collider != RW_NONE)
            bounds = bounds_with(
                bounds, nearest_in(world->broad_phase.proxies.items[collider].bounds, bounds.low));
    }
    return bounds;
}

void rw_update_soft_bounds(rw_world *world, rw_soft_body *body)
{
    rw_soft_state *state = &body->state;
    rw_bounds now = bounds_of(state);
    move_origin(state, &now);
    float dt = world->tick_time, top_square = 0;
    rw_bounds swept = now, velocities = {state->particles->velocity, state->particles->velocity};
    for (uint32_t node = 0; node < state->node_count; node++) {
        const rw_particle *particle = &state->particles[node];
        swept = bounds_with(swept, rw_add_scaled(particle->position, particle->velocity, dt));
        velocities = bounds_with(velocities, particle->velocity);
        top_square = rw_max(rw_dot(particle->velocity, particle->velocity), top_square);
    }
    // Gravity and its neighbours can take a node from its way.
    float straying = rw_length(rw_vector_from(world->def.gravity)) * dt * dt +
                     0.25f * rw_length(rw_sub(velocities.high, velocities.low)) * dt;
    body->bounds = (rw_soft_bounds){
        .now = now,
        .swept = swept,
        .shift = rw_scale(rw_add(velocities.low, velocities.high), 0.5f * dt),
        .tick_time = dt,
        .skin = rw_max(state->settings.node_radius, RW_MIN_SIZE),
        .margin = RW_CONTACT_MARGIN + straying,
        .top_speed = sqrtf(top_square),
    };
    body->surface.fitted = false;
    rw_broad_phase_move(&world->softs->broad_phase, body->slot, proxy_bounds(world, body));
}

void rw_move_soft_into_bounds(rw_world *world, rw_soft_body *body)
{
    rw_soft_state *state = &body->state;
    rw_update_soft_bounds(world, body);
    const rw_bounds *now = &body->bounds.now;
    rw_vector way = rw_shift_into_bounds(
        world, rw_add_scaled(state->origin, rw_add(now->low, now->high), 0.5f));
    for (uint32_t node = 0; node < state->node_count; node++)
        state->particles[node].position = rw_add(state->particles[node].position, way);
    rw_update_soft_bounds(world, body);
}

bool rw_stop_soft_at_bounds(rw_world *world, uint32_t id)
{
    if (!rw_is_kept(world, id))
        return false;
    rw_soft_body *body = rw_soft_body_of(world, id);
    rw_stop_nodes(&body->state);
    rw_move_soft_into_bounds(world, body);
    return true;
}
