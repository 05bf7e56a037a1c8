#include "world/sleep.h"

#include "joints/hooks.h"
#include "soft/hooks.h"
#include "step/scratch.h"
#include "world/colliders.h"
#include "world/level.h"

void rw_set_awake(rw_world *world, uint32_t slot, bool awake)
{
    rw_bodies *bodies = &world->bodies;
    rw_body *body = rw_body_at(world, slot);
    if (awake == rw_is_awake(body))
        return;
    if (awake) {
        body->awake_at = bodies->awake.count;
        *rw_append(&bodies->awake) = slot;
    } else {
        rw_set_level(world, slot, 0, false);
        uint32_t last = bodies->awake.items[body->awake_at] = rw_pop(&bodies->awake);
        rw_body_at(world, last)->awake_at = body->awake_at;
        body->awake_at = RW_NONE;
        body->momentum = (rw_bivector){0};
        bodies->movers[slot] = (rw_mover){.velocity.c = {0}, .step.c = {0}};
        bodies->ledgers[slot] = (rw_ledger){.unrest = 0};
        bodies->drifts[slot] = (rw_drift){0};
    }
    body->resting = body->coasting = 0;
    body->pace = 0;
    rw_transplant_colliders(world, slot);
    rw_replan_joints_of(world, slot);
}

typedef void neighbour_visitor(rw_world *world, uint32_t slot);

/// Visits the dynamic bodies that share a constraint with this one.
static void visit_neighbours(rw_world *world, uint32_t slot, neighbour_visitor *visit)
{
    RW_EACH_EDGE (edge, world, slot) {
        if (!rw_has_contact(rw_pair_at(world, edge / 2)))
            continue;
        uint32_t other = rw_body_at_edge(world, edge ^ 1);
        if (rw_body_at(world, other)->kind == RW_DYNAMIC)
            visit(world, other);
    }
    rw_visit_joined(world, slot, visit);
}

static void list_as_awake(rw_world *world, uint32_t slot)
{
    rw_set_awake(world, slot, true);
}

/// Brings a body's pairs in line with who is awake.
static void update_pairs(rw_world *world, uint32_t slot)
{
    bool awake = rw_is_awake(rw_body_at(world, slot));
    RW_EACH_EDGE (edge, world, slot) {
        if (awake || rw_is_awake(rw_body_at(world, rw_body_at_edge(world, edge ^ 1))))
            rw_watch_pair(world, edge / 2);
        else
            rw_unwatch_pair(world, edge / 2);
        rw_reseat_contact(world, rw_pair_at(world, edge / 2));
    }
}

void rw_wake(rw_world *world, uint32_t slot)
{
    rw_body_at(world, slot)->resting = 0;
    if (!rw_is_asleep(rw_body_at(world, slot)))
        return;
    // The end of the list of awake bodies is the queue of the flood.
    const rw_indices *awake = &world->bodies.awake;
    uint32_t first = awake->count;
    rw_set_awake(world, slot, true);
    for (uint32_t i = first; i < awake->count; i++) {
        visit_neighbours(world, awake->items[i], list_as_awake);
        update_pairs(world, awake->items[i]);
    }
}

void rw_disturb(rw_world *world, uint32_t slot)
{
    rw_wake(world, slot);
    visit_neighbours(world, slot, rw_wake);
    if (world->softs)
        rw_wake_soft_near(world, slot);
    RW_EACH_EDGE (edge, world, slot)
        rw_watch_pair(world, edge / 2);
}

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
        visit_neighbours(world, bodies->awake.items[i], keep_awake);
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
            held |= rw_has_contact(pair) && pair->seat.anchored;
        }
        touching += touches;
        held |= rw_is_tied_down(world, slots[i]);
    }
    float crowd = rw_max((float)touching, 1);
    return held ? RW_STILL_SPEED * crowd * crowd : 0.01f * RW_STILL_SPEED;
}

/// Slow is not still: a pendulum is slow where it turns, and a ball that drifts is slow for ever.
static bool would_stay(const rw_world *world, const uint32_t *slots, uint32_t count)
{
    float noise = noise_of(world, slots, count), drift = 0.1f * rw_min(noise, RW_SLEEP_SPEED);
    for (uint32_t i = 0; i < count; i++) {
        const rw_body *body = rw_body_at(world, slots[i]);
        bool coasts = (float)(body->coasting + 1) * world->tick_time >= RW_SLEEP_TIME;
        if (world->bodies.ledgers[slots[i]].unrest > noise * rw_speed_scale(body) ||
            (coasts && body->pace > drift * rw_speed_scale(body)))
            return false;
    }
    return true;
}

void rw_sleep_rested_islands(rw_world *world)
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

    rw_indices *sleepers = &world->scratch->neighbours;
    for (uint32_t first; (first = bodies->kept_awake) < bodies->awake.count;) {
        keep_awake(world, bodies->awake.items[first]);
        keep_islands_awake(world, first);
        if (would_stay(world, &bodies->awake.items[first], bodies->kept_awake - first))
            for (uint32_t i = first; i < bodies->kept_awake; i++)
                *rw_append(sleepers) = bodies->awake.items[i];
    }
    for (uint32_t i = 0; i < sleepers->count; i++) {
        rw_set_awake(world, sleepers->items[i], false);
        update_pairs(world, sleepers->items[i]);
    }
    rw_recycle(sleepers);
}
