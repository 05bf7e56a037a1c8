/// The end of a soft body's tick.
#include "soft/hooks.h"

#include "soft/aggregate.h"
#include "soft/bounds.h"
#include "soft/collide.h"
#include "soft/events.h"
#include "soft/inversion.h"
#include "soft/tear.h"
#include "soft/tuning.h"

/// Whether the centre of mass has moved as under a steady force, or none, in the rest so far.
/// One axis is enough, since it may still bob along another.
static bool glides(const rw_soft_state *state, float time, float scale)
{
    rw_aggregate aggregate = rw_aggregate_of(state);
    rw_vector error = rw_scale(rw_add(state->drift, aggregate.velocity), -0.5f);
    for (uint32_t node = 0; node < state->node_count && aggregate.mass > 0; node++)
        error = rw_add_scaled(error, rw_sub(state->particles[node].position, state->still_at[node]),
                              rw_free_mass(state, node) / (aggregate.mass * time));
    bool steady = false;
    RW_EACH_AXIS (i) {
        float speed = 0.5f * (fabsf(state->drift.c[i]) + fabsf(aggregate.velocity.c[i]));
        float change = fabsf(aggregate.velocity.c[i] - state->drift.c[i]);
        // At the lowest speeds, rounding spoils the positions.
        steady |= speed > RW_STILL_SPEED * scale
                      ? fabsf(error.c[i]) < RW_GLIDE_TOLERANCE * speed
                      : speed * time > RW_COASTING_TRAVEL * scale &&
                            change < (1 - RW_SOFT_COASTING_SHARE) * speed;
    }
    return steady;
}

/// Slow is not still. A body that trembles gets nowhere, and one that settles slows down.
static bool goes_on(const rw_world *world, const rw_soft_body *body)
{
    const rw_soft_state *state = &body->state;
    const rw_soft_bounds *bounds = &body->bounds;
    float square = 0;
    for (uint32_t node = 0; node < state->node_count; node++) {
        rw_vector way = rw_sub(state->particles[node].position, state->still_at[node]);
        square = rw_max(square, rw_dot(way, way));
    }
    float size = rw_length(rw_sub(bounds->now.high, bounds->now.low)) + 2 * bounds->skin;
    float scale = sqrtf(rw_min(size, 1)), way = sqrtf(square) / scale;
    float time = (float)state->resting * world->tick_time;
    bool ends =
        time < RW_SLEEP_TIME && (float)(state->resting + 1) * world->tick_time >= RW_SLEEP_TIME;
    return way > RW_RESTING_TRAVEL ||
           (ends && way > RW_COASTING_TRAVEL &&
            (bounds->top_speed >= RW_SOFT_COASTING_SHARE * state->peak_speed ||
             glides(state, time, scale)));
}

static void note_rest(const rw_world *world, rw_soft_body *body)
{
    rw_soft_state *state = &body->state;
    if (body->bounds.top_speed >= RW_SOFT_SLEEP_SPEED || state->recovering > 0) {
        state->resting = 0;
        return;
    }
    if (state->resting == 0 || goes_on(world, body)) {
        state->resting = 0;
        state->peak_speed = 0;
        state->drift = rw_aggregate_of(state).velocity;
        for (uint32_t node = 0; node < state->node_count; node++)
            state->still_at[node] = state->particles[node].position;
    }
    state->resting += state->resting < UINT16_MAX;
    state->peak_speed = rw_max(state->peak_speed, body->bounds.top_speed);
}

/// False if the body has left the world.
static bool settle(rw_world *world, rw_soft_body *body)
{
    rw_soft_state *state = &body->state;
    if (!rw_limit_nodes(state))
        return false;
    rw_report_soft_hits(world, body);
    rw_cache_contacts(body);
    rw_damp_wobble(world, body);
    if (!rw_limit_nodes(state)) // since damping can speed a node up
        return false;
    rw_watch_crushing(world, body);
    if (state->settings.tear_strain > 0 && state->recovering == 0)
        rw_tear_strained_links(world->softs, body);
    rw_update_soft_bounds(world, body);
    note_rest(world, body);
    return rw_is_soft_in_bounds(world, state) || rw_stop_soft_at_bounds(world, state->id);
}

static void put_to_sleep(rw_world *world, rw_soft_body *body)
{
    rw_soft_state *state = &body->state;
    state->awake = false;
    state->resting = 0;
    rw_stop_nodes(state);
    rw_broad_phase_set_tree(&world->softs->broad_phase, body->slot, RW_SLEEPING_TREE);
    rw_update_soft_bounds(world, body);
}

/// NULL if it has just left the world.
static rw_body *rigid_of(const rw_world *world, const rw_partner *partner)
{
    rw_body *rigid = rw_body_at(world, partner->slot);
    return rigid->id == partner->id ? rigid : NULL;
}

/// A group's partners have rested no longer than the rest of it, so they fall asleep together, by
/// the rigid bodies' own rules. Then its soft bodies follow.
static void rest_group(rw_world *world, const rw_soft_group *group)
{
    uint32_t resting = UINT32_MAX;
    RW_EACH_MEMBER (body, group)
        resting = body->state.resting < resting ? body->state.resting : resting;
    bool sleeps = (float)resting * world->tick_time >= RW_SLEEP_TIME;
    RW_EACH_PARTNER (partner, world->softs, group) {
        const rw_body *rigid = rigid_of(world, partner);
        sleeps &= rigid && !rw_is_awake(rigid);
        if (rigid && rigid->kind == RW_DYNAMIC && rigid->resting < resting)
            resting = rigid->resting;
    }
    RW_EACH_PARTNER (partner, world->softs, group) {
        rw_body *rigid = rigid_of(world, partner);
        if (rigid && rigid->kind == RW_DYNAMIC)
            rigid->resting = resting;
    }
    if (sleeps)
        RW_EACH_MEMBER (body, group)
            put_to_sleep(world, body);
}

void rw_finish_soft_bodies(rw_world *world)
{
    rw_softs *softs = world->softs;
    rw_indices *escaped = &world->events.escaped;
    uint32_t first_escaped = escaped->count;
    for (uint32_t i = 0; i < softs->groups.count; i++) {
        uint32_t before = escaped->count;
        RW_EACH_MEMBER (body, &softs->groups.items[i])
            if (!settle(world, body))
                *rw_append(escaped) = body->state.id;
        if (world->def.allow_sleep && escaped->count == before)
            rest_group(world, &softs->groups.items[i]);
    }
    RW_KEEP_IF(body, &softs->awake, (*body)->state.awake);
    for (uint32_t i = first_escaped; i < escaped->count; i++)
        rw_remove_soft(world, escaped->items[i]);
}
