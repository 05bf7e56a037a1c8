/// Contacts are made for where a body's velocity will take it. One that is struck within a tick can
/// go elsewhere, so a ball inside it is swept along its path, and it stops where that ball would.
#include "step/stages.h"

#include "api/bodies.h"
#include "broadphase/search.h"
#include "collision/time_of_impact.h"
#include "core/tuning.h"
#include "world/colliders.h"
#include "world/level.h"
#include "world/monitor.h"

typedef struct sweep {
    const rw_world *world;
    rw_fast_body *fast;
    rw_collider own;
    rw_convex ball;
    rw_vector arm; ///< from the centre of mass to the ball
} sweep;

static bool sweep_against(void *context, uint32_t collider)
{
    sweep *path = context;
    const rw_world *world = path->world;
    uint32_t slot = path->fast->slot, other = world->colliders.items[collider].body;
    if (!rw_report_bodies(world, slot, other))
        return false;
    if (rw_body_at(world, other)->sensor ||
        !rw_may_pair(world, &path->own, &world->colliders.items[collider]))
        return true;
    const rw_part *part = rw_part_of(world, collider);
    rw_placement placed;
    rw_place_body(world, other, rw_lag_of(world, rw_body_at(world, other)), rw_body_at(world, slot),
                  &placed);
    rw_go_to_part(&placed.pose, part);
    float others_time = rw_seconds_of(world, rw_span_of(rw_body_at(world, other)->level));
    rw_vector shift =
        rw_add_scaled(world->bodies.motion_bounds[slot].shift,
                      world->bodies.motion_bounds[other].shift, -path->fast->time / others_time);
    rw_pose start = {rw_sub(path->arm, shift), rw_identity_frame()};
    rw_manifold manifold;
    rw_collide(&part->convex, &placed.pose, &path->ball, &start, 0, &manifold);
    if (manifold.count > 0) // it was deep inside already, and has a contact
        return true;
    float fraction =
        rw_time_of_impact(&part->convex, &placed.pose, &path->ball, start, shift, 0, &manifold);
    if (manifold.count > 0)
        path->fast->fraction = rw_min(path->fast->fraction, fraction);
    return true;
}

static void sweep_ball(const rw_world *world, rw_fast_body *fast, uint32_t part, rw_vector arm,
                       float inner_radius)
{
    const rw_body *body = rw_body_at(world, fast->slot);
    float radius = RW_SWEEP_FRACTION * inner_radius;
    sweep path = {world,
                  fast,
                  {.body = fast->slot, .part = part},
                  {.kind = RW_CONVEX_BALL, .radius = radius, .inner_radius = radius},
                  arm};
    rw_bounds bounds =
        rw_bounds_sweep(rw_bounds_around(rw_add(body->centre, arm), rw_uniform(radius)),
                        rw_negate(world->bodies.motion_bounds[fast->slot].shift));
    int trees = body->bullet || fast->deflected ? RW_TREE_COUNT : RW_STATIC_TREE + 1;
    for (int tree = 0; tree < trees; tree++)
        rw_search_bounds(&world->broad_phase.trees[tree], &bounds, sweep_against, &path);
}

static void sweep_body(const rw_world *world, rw_fast_body *fast)
{
    const rw_body *body = rw_body_at(world, fast->slot);
    const rw_shape *shape = body->shape;
    if (!shape->swept_by_parts) {
        sweep_ball(world, fast, 0, (rw_vector){0}, shape->inner_radius);
        return;
    }
    for (uint32_t k = 0; k < shape->part_count; k++) {
        rw_vector arm = rw_sub(shape->parts[k].pose.origin, shape->centre);
        sweep_ball(world, fast, k, rw_rotate(&body->pose.frame, arm),
                   shape->parts[k].convex.inner_radius);
    }
}

/// Its velocity stays, for the next tick's contact to deal with.
static void move_back(rw_world *world, rw_fast_body fast)
{
    rw_body *body = rw_body_at(world, fast.slot);
    rw_motion_bound *bound = &world->bodies.motion_bounds[fast.slot];
    rw_shift_centre(body, rw_scale(bound->shift, fast.fraction - 1));
    bound->shift = rw_scale(bound->shift, fast.fraction);
    rw_update_pose(body);
    rw_refit_colliders(world, fast.slot);
    RW_EACH_EDGE (edge, world, fast.slot)
        rw_activate_pair(world, edge / 2);
}

void rw_sweep_fast_bodies(rw_world *world)
{
    // All are swept before any is moved, so that their order does not matter.
    RW_EACH_THREAD (thread, world) {
        if (thread->fast_bodies.count > 0)
            rw_broad_phase_refresh(&world->broad_phase);
        for (uint32_t i = 0; i < thread->fast_bodies.count; i++)
            sweep_body(world, &thread->fast_bodies.items[i]);
    }
    RW_EACH_THREAD (thread, world) {
        for (uint32_t i = 0; i < thread->fast_bodies.count; i++)
            if (thread->fast_bodies.items[i].fraction < 1)
                move_back(world, thread->fast_bodies.items[i]);
        rw_clear_scratch(&thread->fast_bodies);
    }
}
