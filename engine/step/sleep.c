#include "step/sleep.h"

#include "soft/hooks.h"
#include "world/island.h"
#include "world/joints.h"
#include "world/scratch.h"

/// The bodies that stay awake gather at the start of the list, which is the queue of their flood.
static void keep_awake(rw_world *world, uint32_t slot)
{
    rw_bodies *bodies = &world->bodies;
    rw_body *body = rw_body_at(world, slot);
    if (body->awake_at < bodies->kept_awake || !rw_is_awake(body))
        return;
    uint32_t other = bodies->awake.items[body->awake_at] = bodies->awake.items[bodies->kept_awake];
    rw_body_at(world, other)->awake_at = body->awake_at;
    body->awake_at = bodies->kept_awake++;
    bodies->awake.items[body->awake_at] = slot;
}

static void keep_islands_awake(rw_world *world, uint32_t first)
{
    rw_bodies *bodies = &world->bodies;
    for (uint32_t i = first; i < bodies->kept_awake && bodies->kept_awake < bodies->awake.count;
         i++)
        rw_visit_neighbours(world, bodies->awake.items[i], keep_awake);
}

/// How fast the bodies of an island may be without meaning it, before their scale.
static float noise_of(const rw_world *world, const uint32_t *slots, uint32_t count)
{
    uint32_t touching = 0;
    bool held = false;
    for (uint32_t i = 0; i < count; i++) {
        if (world->softs && rw_touches_soft(world, slots[i])) // which has rules of its own
            return INFINITY;
        bool touches = false;
        RW_EACH_EDGE (edge, world, slots[i]) {
            const rw_pair *pair = rw_pair_at(world, edge / 2);
            touches |= rw_has_contact(pair);
            held |= rw_has_contact(pair) && pair->location.a_is_fixed;
        }
        touching += touches;
        held |= rw_is_joined_to_fixed(world, slots[i]);
    }
    float crowd = rw_max((float)touching, 1);
    return held ? RW_STILL_SPEED * crowd * crowd : 0.01f * RW_STILL_SPEED;
}

static bool rubs_on_conveyor(const rw_world *world, uint32_t slot)
{
    RW_EACH_EDGE (edge, world, slot)
        if (rw_has_contact(rw_pair_at(world, edge / 2)) &&
            (rw_body_at(world, slot)->conveys ||
             rw_body_at(world, rw_body_at_edge(world, edge ^ 1))->conveys))
            return true;
    return false;
}

/// Slow is not still: a pendulum is slow where it turns, and a ball that drifts is slow for ever.
static bool would_stay(const rw_world *world, const uint32_t *slots, uint32_t count)
{
    float noise = noise_of(world, slots, count), drift = 0.1f * rw_min(noise, RW_SLEEP_SPEED);
    for (uint32_t i = 0; i < count; i++) {
        const rw_body *body = rw_body_at(world, slots[i]);
        bool coasts = (float)(body->coasting + 1) * world->tick_time >= RW_SLEEP_TIME;
        if (world->bodies.step_states[slots[i]].predicted_speed > noise * rw_speed_scale(body) ||
            (coasts && body->peak_speed > drift * rw_speed_scale(body)) ||
            (world->bodies.conveyor_count > 0 && rubs_on_conveyor(world, slots[i])))
            return false;
    }
    return true;
}

void rw_sleep_resting_islands(rw_world *world)
{
    if (!world->def.allow_sleep || world->tick % RW_SLEEP_INTERVAL != 0)
        return;
    rw_bodies *bodies = &world->bodies;
    bodies->kept_awake = 0;
    for (uint32_t i = 0; i < bodies->awake.count; i++) {
        const rw_body *body = rw_body_at(world, bodies->awake.items[i]);
        if (body->kind != RW_DYNAMIC || (float)body->resting * world->tick_time < RW_SLEEP_TIME)
            keep_awake(world, bodies->awake.items[i]);
    }
    keep_islands_awake(world, 0);

    rw_indices *sleepers = &world->scratch->body_list;
    for (uint32_t first; (first = bodies->kept_awake) < bodies->awake.count;) {
        keep_awake(world, bodies->awake.items[first]);
        keep_islands_awake(world, first);
        if (would_stay(world, &bodies->awake.items[first], bodies->kept_awake - first))
            for (uint32_t i = first; i < bodies->kept_awake; i++)
                *rw_append(sleepers) = bodies->awake.items[i];
    }
    for (uint32_t i = 0; i < sleepers->count; i++) {
        rw_set_awake(world, sleepers->items[i], false);
        rw_sync_pairs(world, sleepers->items[i]);
    }
    rw_clear_scratch(sleepers);
}
