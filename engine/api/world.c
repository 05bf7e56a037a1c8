#include "api/world.h"

#include <string.h>

#include "core/check.h"
#include "core/entry.h"
#include "core/tuning.h"
#include "joints/store.h"
#include "soft/hooks.h"
#include "world/island.h"
#include "world/scratch.h"
#include "world/statics.h"

static const rw_contact_solver *widest_solver(bool portable)
{
#ifdef RW_HAS_8_LANES
    if (!portable && __builtin_cpu_supports("avx2"))
        return rw_contact_solver_8();
#endif
    (void)portable;
    return rw_contact_solver_4();
}

rw_world *rw_make_world(uint32_t dimension, const rw_world_def *def)
{
    rw_world *world = rw_allocate(sizeof *world);
    world->def = *def;
    for (uint32_t i = dimension; i < RW_MAX_DIMENSION; i++)
        world->def.gravity[i] = 0;
    world->tick_time = 1 / (float)def->tick_rate;
    world->substep_time = 1 / (float)(def->tick_rate * def->substeps);
    world->repeat_budget = RW_MAX_REPEATED_WORK;
    world->tables = rw_tables_make();
    world->bodies = rw_bodies_make();
    world->contact_solver = widest_solver(def->portable);
    world->graph = rw_graph_make(world->contact_solver->lanes);
    world->workers = rw_workers_create(def->threads);
    world->scratch = rw_scratch_create(rw_workers_max_slices(world->workers));
    return world;
}

void rw_free_contents(rw_world *world)
{
    rw_event_log_free(&world->events);
    rw_joints_destroy(world->joints);
    if (world->softs)
        rw_softs_free(world->softs);
    rw_free(world->characters.items);
    rw_map_free(&world->kept);
    rw_graph_free(&world->graph);
    rw_pairs_free(&world->pairs);
    rw_tree_free(&world->broad_phase.trees[RW_SLEEPING_TREE]);
    rw_tree_free(&world->broad_phase.trees[RW_AWAKE_TREE]);
    rw_free(world->broad_phase.queue.items);
    rw_free(world->broad_phase.added.items);
    rw_free(world->colliders.free_list.items);
    rw_free(world->bodies.all.free_list.items);
    rw_id_map_free(&world->bodies.by_id);
    rw_free(world->bodies.awake.items);
    rw_tables_free(&world->tables);
}

void rw_free_world(uint32_t dimension, rw_world *world)
{
    (void)dimension;
    rw_workers_destroy(world->workers);
    rw_scratch_destroy(world->scratch);
    rw_statics_forget(world);
    rw_free_contents(world);
    rw_tree_free(&world->broad_phase.trees[RW_STATIC_TREE]);
    rw_free(world->broad_phase.proxies.items);
    rw_free(world->colliders.items);
    rw_bodies_free(&world->bodies);
    rw_shapes_free(&world->shapes);
    rw_free(world);
}

const rw_world_def *rw_world_settings(const rw_world *world)
{
    return &world->def;
}

uint64_t rw_world_tick(const rw_world *world)
{
    return world->tick;
}

rw_profile rw_world_profile(const rw_world *world)
{
    return world->profile;
}

void rw_world_limit_pairs(rw_world *world, uint32_t limit)
{
    world->pairs.limit = limit;
}

rw_status rw_world_set_gravity(rw_world *world, const float *gravity, rw_error *error)
{
    RW_TRY(rw_check_length(error, "gravity", gravity, RW_DIM, RW_MAX_GRAVITY));
    memmove(world->def.gravity, gravity, sizeof(rw_vector));
    RW_EACH_BY_ID (slot, &world->bodies.by_id)
        rw_wake(world, slot);
    if (world->softs)
        rw_wake_all_soft(world);
    return RW_OK;
}

rw_events rw_world_events(const rw_world *world)
{
    const rw_event_log *log = &world->events;
    return (rw_events){log->escaped.items, log->escaped.count,     log->list.items,
                       log->published,     log->lost_joints.items, log->lost_joints.count};
}
