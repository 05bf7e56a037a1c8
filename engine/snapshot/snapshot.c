/// Copying a whole world in memory, and going back to the copy.
#include "api/world.h"

#include "joints/store.h"
#include "rotorwire/snapshot.h"
#include "soft/hooks.h"
#include "world/scratch.h"

/// A second world, which borrows the first one's shapes, threads and scratch.
struct rw_snapshot {
    rw_world contents;
};

rw_snapshot *rw_world_take_snapshot(rw_world *world)
{
    rw_snapshot *snapshot = rw_copy(world, sizeof *world);
    rw_world *copy = &snapshot->contents;
    copy->events = rw_event_log_copy(&world->events);
    copy->joints = rw_joints_copy(world->joints);
    copy->softs = world->softs ? rw_softs_copy(world->softs) : NULL;
    rw_clone_array(&copy->characters);
    copy->kept = rw_map_copy(&world->kept);
    copy->graph = rw_graph_copy(&world->graph);
    copy->pairs = rw_pairs_copy(&world->pairs);
    copy->broad_phase = rw_broad_phase_copy(&world->broad_phase);
    rw_clone_pool(&copy->colliders);
    copy->bodies = rw_bodies_copy(&world->bodies);
    copy->tables = rw_tables_make();
    rw_tables_copy(&copy->tables, &world->tables);
    RW_EACH_BY_ID (slot, &copy->bodies.by_id)
        rw_body_at(copy, slot)->shape->users++;
    return snapshot;
}

void rw_world_free_snapshot(rw_world *world, rw_snapshot *snapshot)
{
    rw_world *copy = &snapshot->contents;
    RW_EACH_BY_ID (slot, &copy->bodies.by_id)
        rw_shapes_release(&world->shapes, rw_body_at(copy, slot)->shape);
    rw_free_contents(copy);
    free(snapshot);
}

void rw_world_restore_snapshot(rw_world *world, rw_snapshot *snapshot)
{
    rw_world dropped = *world;
    *world = snapshot->contents;
    snapshot->contents = dropped;
    world->shapes = dropped.shapes;
    world->profile = dropped.profile;
    // A step that was broken off has left results in the scratch.
    rw_scratch_destroy(dropped.scratch);
    world->scratch = rw_scratch_create(rw_workers_max_slices(world->workers));
    rw_world_free_snapshot(world, snapshot);
}
