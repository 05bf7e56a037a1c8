/// The subcommands that need no daemon: check, run and replay.
#include "cli/commands.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

#include "base/duration.h"
#include "base/text.h"
#include "cli/io.h"
#include "cli/trace.h"
#include "room/loop.h"
#include "room/playback.h"
#include "room/tick.h"
#include "sim/convert/state.h"

#define CLEAR_LINE "\r\033[K"

/// A run to the end, as fast as it goes.
typedef struct headless {
    const world *stepped;
    const char *source; ///< what kind of file the first operand is
    uint64_t ticks;     ///< that are expected
    /// Runs a tick, or returns false if there is none left.
    bool (*step)(void *context);
    void *context;
} headless;

typedef struct progress {
    bool on_terminal;
    bool shown;
    uint64_t next_time;
} progress;

static void show_progress(progress *meter, uint64_t done, uint64_t total)
{
    if (!meter->on_terminal || uv_hrtime() < meter->next_time)
        return;
    fprintf(stderr, CLEAR_LINE "tick %" PRIu64 " of %" PRIu64 " (%.0f%%)", done, total,
            100.0 * (double)done / (double)total);
    meter->shown = true;
    meter->next_time = uv_hrtime() + SECOND / 4;
}

/// A replay may come to a world of another dimension, which has other columns.
static bool trace_tick(FILE *trace, const world *traced, uint32_t *headed_dimension)
{
    uint32_t dimension = rw_world_settings(traced->physics)->dimension;
    bool ok = dimension == *headed_dimension || trace_header(trace, traced);
    *headed_dimension = dimension;
    return ok && trace_rows(trace, traced);
}

/// Stops early, and fails, if the trace cannot be written. `trace` may be NULL.
static bool step_to_end(headless run, FILE *trace)
{
    progress meter = {.on_terminal = isatty(STDERR_FILENO), .next_time = uv_hrtime() + SECOND};
    uint32_t dimension = 0;
    uint64_t done = 0;
    bool ok = true;
    do {
        show_progress(&meter, done++, run.ticks);
        ok = !trace || trace_tick(trace, run.stepped, &dimension);
    } while (ok && run.step(run.context));
    if (meter.shown)
        fputs(CLEAR_LINE, stderr);
    return ok;
}

static bool are_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static bool step_with_trace(headless run, const options *given, failure *why)
{
    if (are_same_file(given->operands[0], given->trace))
        return fail(why, FAILURE_INVALID, "the trace would overwrite the %s", run.source);
    FILE *trace = fopen(given->trace, "w");
    bool ok = trace && step_to_end(run, trace);
    if (trace && fclose(trace) != 0)
        ok = false;
    return ok || fail(why, FAILURE_INVALID, "cannot write the trace: %s", strerror(errno));
}

static void print_state(const world *source)
{
    arena memory = {0};
    converter c = world_converter(source, &memory, NULL);
    msg_State state = write_state(&c, source->physics);
    print_message(&msg_State_schema, &state);
    arena_free(&memory);
}

/// Prints the final State, or reports why the trace cannot be written.
static bool run_headless(const options *given, headless run)
{
    failure why;
    bool ok = given->trace ? step_with_trace(run, given, &why) || report(given->trace, &why)
                           : step_to_end(run, NULL);
    if (ok)
        print_state(run.stepped);
    return ok;
}

typedef struct plain_run {
    world *stepped;
    uint64_t ticks;
    size_t escaped;
} plain_run;

static bool step_scene(void *context)
{
    plain_run *run = context;
    if (rw_world_tick(run->stepped->physics) == run->ticks)
        return false;
    world_step(run->stepped);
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
    bool ok = run_headless(given, (headless){&stepped, "scene", given->ticks, step_scene, &run});
    if (run.escaped > 0)
        fprintf(stderr, "rotorwire: %zu %s removed for leaving the bounds\n", run.escaped,
                run.escaped == 1 ? "body was" : "bodies were");
    if (ok && given->load.profile)
        print_profile(stepped.physics);
    world_free(&stepped);
    return ok;
}

static bool step_replay(void *context)
{
    struct room *room = context;
    if (room->playback->finished)
        return false;
    room_tick(room);
    return true;
}

static bool replay_to_end(const options *given, room_def first)
{
    struct room *room = room_create_headless("", first);
    headless run = {&room->sim.world, "recording", first.playback->ticks, step_replay, room};
    bool ok = run_headless(given, run) && !room->playback->diverged;
    room_free(room);
    return ok;
}

bool replay_recording(const options *given)
{
    bool serves = given->listen.host[0] != '\0';
    playback recording;
    room_def first;
    failure why;
    if (serves && given->trace) {
        fail(&why, FAILURE_INVALID, "give either --listen or --trace, not both");
        return report("rotorwire", &why);
    }
    if (!playback_open(&recording, given->operands[0], given->load.threads, &first, &why))
        return report(given->operands[0], &why);
    if (recording.shows_motion) {
        fail(&why, FAILURE_INVALID,
             "version %u of the simulation recorded it, so its motion is shown and not verified",
             recording.simulation);
        report(given->operands[0], &why);
    }
    first.sim.world.paused = given->paused;
    first.sim.world.speed = 1;
    bool ok = serves ? serve_world(given, first) : replay_to_end(given, first);
    playback_close(&recording);
    return ok;
}

static void print_count(uint32_t count, const char *one, const char *many)
{
    printf(", %u %s", count, count == 1 ? one : many);
}

bool check_scene(const options *given)
{
    world checked;
    if (!load_scene_file(given, &checked))
        return false;
    const rw_world_def *settings = rw_world_settings(checked.physics);
    rw_counts counts = rw_world_counts(checked.physics);
    printf("ok: ");
    if (checked.scene_name[0])
        printf("\"%s\", ", excerpt_of(span_of(checked.scene_name)).text);
    printf("%uD", settings->dimension);
    print_count(counts.bodies, "body", "bodies");
    printf(" (%u static)", counts.bodies - counts.moving_bodies);
    if (counts.soft_bodies > 0)
        print_count(counts.soft_bodies, "soft body", "soft bodies");
    uint32_t joints = rw_world_list_joints(checked.physics, 0, 0, NULL);
    if (joints > 0)
        print_count(joints, "joint", "joints");
    if (checked.seats.count > 0)
        print_count((uint32_t)checked.seats.count, "seat", "seats");
    print_count(rw_world_layer_count(checked.physics), "layer", "layers");
    print_count(rw_world_material_count(checked.physics), "material", "materials");
    print_count(settings->tick_rate, "tick a second\n", "ticks a second\n");
    world_free(&checked);
    return true;
}
