#include "cli/commands.h"

#include "cli/headless.h"
#include "cli/io.h"

typedef struct plain_run {
    const world *stepped;
    uint64_t ticks;
    size_t escaped;
} plain_run;

static bool step(void *context)
{
    plain_run *run = context;
    if (rw_world_tick(run->stepped->physics) == run->ticks)
        return false;
    rw_world_step(run->stepped->physics);
    run->escaped += rw_world_events(run->stepped->physics).escaped_count;
    return true;
}

static void print_stage(const char *name, double seconds, double total, uint64_t ticks)
{
    fprintf(stderr, "%-14s %12.4f %6.1f%%\n", name, ticks ? 1e3 * seconds / (double)ticks : 0,
            total > 0 ? 100 * seconds / total : 0);
}

static void print_profile(const rw_world *physics)
{
    rw_profile profile = rw_world_profile(physics);
    rw_counts counts = rw_world_counts(physics);
    uint64_t ticks = rw_world_tick(physics);
    double total = 0;
    for (rw_stage each = 0; each < RW_STAGE_COUNT; each++)
        total += profile.seconds[each];
    fprintf(stderr, "%-14s %12s %7s\n", "stage", "ms a tick", "share");
    for (rw_stage each = 0; each < RW_STAGE_COUNT; each++)
        print_stage(rw_stage_name(each), profile.seconds[each], total, ticks);
    print_stage("total", total, total, ticks);
    fprintf(stderr, "at the end: %u bodies, %u awake, %u pairs, %u contacts\n", counts.bodies,
            counts.awake_bodies, counts.pairs, counts.contacts);
}

bool run_scene(const options *given)
{
    world stepped;
    if (!load_scene_file(given, &stepped))
        return false;
    plain_run run = {&stepped, given->ticks, 0};
    bool ok = run_headless(given, (headless){&stepped, "scene", given->ticks, step, &run});
    if (run.escaped > 0)
        fprintf(stderr, "rotorwire: %zu %s removed for leaving the bounds\n", run.escaped,
                run.escaped == 1 ? "body was" : "bodies were");
    if (ok && given->load.profile)
        print_profile(stepped.physics);
    world_free(&stepped);
    return ok;
}
