#include "cli/actions.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

#include "base/duration.h"
#include "cli/input.h"
#include "cli/trace.h"
#include "convert/state.h"

#define CLEAR_LINE "\r\033[K"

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

/// Stops early, and fails, if the trace cannot be written. `trace` may be NULL.
static bool step(const world *stepped, uint64_t ticks, FILE *trace)
{
    progress meter = {.on_terminal = isatty(STDERR_FILENO), .next_time = uv_hrtime() + SECOND};
    size_t escaped = 0;
    bool ok = !trace || (trace_header(trace, stepped) && trace_rows(trace, stepped));
    for (uint64_t done = 0; ok && done < ticks; done++) {
        show_progress(&meter, done, ticks);
        rw_world_step(stepped->physics);
        escaped += rw_world_events(stepped->physics).escaped_count;
        ok = !trace || trace_rows(trace, stepped);
    }
    if (meter.shown)
        fputs(CLEAR_LINE, stderr);
    if (escaped > 0)
        fprintf(stderr, "rotorwire: %zu %s removed for leaving the bounds\n", escaped,
                escaped == 1 ? "body was" : "bodies were");
    return ok;
}

static bool are_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static bool step_with_trace(const world *stepped, const options *given, failure *why)
{
    if (are_same_file(given->operands[0], given->trace))
        return fail(why, FAILURE_INVALID, "the trace would overwrite the scene");
    FILE *trace = fopen(given->trace, "w");
    bool ok = trace && step(stepped, given->ticks, trace);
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
    failure why;
    if (!load_scene_file(given, &stepped))
        return false;
    bool ok = given->trace ? step_with_trace(&stepped, given, &why) || report(given->trace, &why)
                           : step(&stepped, given->ticks, NULL);
    if (ok)
        print_state(&stepped);
    if (ok && given->load.profile)
        print_profile(stepped.physics);
    world_free(&stepped);
    return ok;
}
