#include "world/sleep.h"

#include "core/tuning.h"
#include "joints/hooks.h"
#include "soft/hooks.h"
#include "world/colliders.h"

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
        uint32_t last = bodies->awake.items[body->awake_at] = rw_pop(&bodies->awake);
        rw_body_at(world, last)->awake_at = body->awake_at;
        body->awake_at = RW_NONE;
        body->momentum = (rw_bivector){0};
        bodies->movers[slot] = (rw_mover){.velocity.c = {0}, .step.c = {0}};
        bodies->drifts[slot] = (rw_drift){0};
    }
    body->resting = 0;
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
    for (uint32_t i = 0; i < bodies->kept_awake && bodies->kept_awake < bodies->awake.count; i++)
        visit_neighbours(world, bodies->awake.items[i], keep_awake);

    while (bodies->awake.count > bodies->kept_awake) {
        uint32_t slot = bodies->awake.items[bodies->awake.count - 1];
        rw_set_awake(world, slot, false);
        update_pairs(world, slot);
    }
}
