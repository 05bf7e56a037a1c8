/// Contacts are made for where a body's velocity will take it. One that is struck within a tick can
/// go elsewhere, so a ball inside it is swept along its path, and it stops where that ball would.
#include "step/stages.h"

#include "broad/search.h"
#include "core/tuning.h"
#include "step/approach.h"
#include "world/colliders.h"
#include "world/level.h"
#include "world/monitor.h"

typedef struct sweep {
    const rw_world *world;
    rw_flight *flight;
    rw_convex ball;
} sweep;

static bool sweep_against(void *context, uint32_t collider)
{
    sweep *path = context;
    const rw_world *world = path->world;
    uint32_t slot = path->flight->slot, other = world->colliders.items[collider].body;
    if (!rw_report_bodies(world, slot, other))
        return false;
    if (rw_body_at(world, other)->sensor || !rw_may_pair(world, slot, other))
        return true;
    const rw_part *part = rw_part_of(world, collider);
    rw_placement placed;
    rw_place_body(world, other, rw_lag_of(world, rw_body_at(world, other)), rw_body_at(world, slot),
                  &placed);
    rw_pose obstacle = part->placed ? rw_compose(&placed.pose, &part->pose) : placed.pose;
    float others_time = rw_seconds_of(world, rw_span_of(rw_body_at(world, other)->level));
    rw_vector shift =
        rw_add_scaled(world->bodies.drifts[slot].shift, world->bodies.drifts[other].shift,
                      -path->flight->time / others_time);
    rw_pose start = {rw_negate(shift), rw_identity_frame()};
    rw_manifold manifold;
    rw_collide(&part->convex, &obstacle, &path->ball, &start, 0, &manifold);
    if (manifold.count > 0) // it was deep inside already, and has a contact
        return true;
    float fraction = rw_approach(&part->convex, &obstacle, &path->ball, start, shift, 0, &manifold);
    if (manifold.count > 0)
        path->flight->fraction = rw_min(path->flight->fraction, fraction);
    return true;
}

static void sweep_flight(const rw_world *world, rw_flight *flight)
{
    const rw_body *body = rw_body_at(world, flight->slot);
    float radius = RW_SWEEP_FRACTION * body->shape->inner_radius;
    sweep path = {
        world, flight, {.kind = RW_CONVEX_BALL, .radius = radius, .inner_radius = radius}};
    rw_bounds bounds = rw_bounds_sweep(rw_bounds_around(body->centre, rw_uniform(radius)),
                                       rw_negate(world->bodies.drifts[flight->slot].shift));
    int trees = body->bullet || flight->deflected ? RW_TREE_COUNT : RW_STATIC_TREE + 1;
    for (int tree = 0; tree < trees; tree++)
        rw_search_bounds(&world->forest.trees[tree], &bounds, sweep_against, &path);
}

/// Its velocity stays, for the next tick's contact to deal with.
static void cut_short(rw_world *world, rw_flight flight)
{
    rw_body *body = rw_body_at(world, flight.slot);
    rw_drift *drift = &world->bodies.drifts[flight.slot];
    rw_shift_centre(body, rw_scale(drift->shift, flight.fraction - 1));
    drift->shift = rw_scale(drift->shift, flight.fraction);
    rw_update_pose(body);
    rw_refit_colliders(world, flight.slot);
    RW_EACH_EDGE (edge, world, flight.slot)
        rw_watch_pair(world, edge / 2);
}

void rw_sweep_flights(rw_world *world)
{
    // All are swept before any is moved, so that their order does not matter.
    RW_EACH_NOTES (notes, world) {
        if (notes->flights.count > 0)
            rw_forest_refresh(&world->forest);
        for (uint32_t i = 0; i < notes->flights.count; i++)
            sweep_flight(world, &notes->flights.items[i]);
    }
    RW_EACH_NOTES (notes, world) {
        for (uint32_t i = 0; i < notes->flights.count; i++)
            if (notes->flights.items[i].fraction < 1)
                cut_short(world, notes->flights.items[i]);
        rw_recycle(&notes->flights);
    }
}
