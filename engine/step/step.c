#include "step/stages.h"

#include <time.h>

#include "characters/controller.h"
#include "soft/hooks.h"
#include "step/sleep.h"
#include "world/monitor.h"
#include "world/scratch.h"

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void rw_run_stage(rw_world *world, rw_stage stage, void (*work)(rw_world *))
{
    if (rw_is_stopped(world))
        return;
    double start = world->def.profile ? seconds_now() : 0;
    work(world);
    rw_report_solving(world);
    if (world->def.profile)
        world->profile.seconds[stage] += seconds_now() - start;
}

void rw_world_step(rw_world *world)
{
    rw_begin_tick_events(&world->events);
    world->tick++;
    rw_run_stage(world, RW_MOVING, rw_move_characters);
    rw_run_stage(world, RW_BROAD_PHASE, rw_find_pairs);
    rw_run_stage(world, RW_BROAD_PHASE, rw_hold_bodies);
    rw_run_stage(world, RW_SOLVER, rw_decay_demands);
    rw_run_stage(world, RW_NARROW_PHASE, rw_update_contacts);
    if (world->softs)
        rw_run_stage(world, RW_NARROW_PHASE, rw_collide_soft_bodies);
    rw_run_stage(world, RW_SOLVER, rw_choose_levels);
    rw_run_subticks(world);
    rw_run_stage(world, RW_MOVING, rw_release_bodies);
    rw_run_stage(world, RW_SLEEPING, rw_sleep_resting_islands);
    if (world->softs)
        rw_run_stage(world, RW_MOVING, rw_finish_soft_bodies);
    rw_end_tick_events(&world->events);
    world->last_stepped_id = world->last_id;
}

bool rw_world_step_monitored(rw_world *world, rw_monitor *monitor, void *context)
{
    rw_monitoring monitoring = {monitor, context, false};
    world->monitoring = monitor ? &monitoring : NULL;
    rw_world_step(world);
    world->monitoring = NULL;
    if (monitoring.stopped) { // and has left results there
        rw_scratch_destroy(world->scratch);
        world->scratch = rw_scratch_create(rw_workers_max_slices(world->workers));
    }
    return !monitoring.stopped;
}
