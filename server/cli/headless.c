#include "cli/headless.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

#include "base/duration.h"
#include "cli/io.h"
#include "cli/trace.h"
#include "sim/convert/state.h"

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

bool run_headless(const options *given, headless run)
{
    failure why;
    bool ok = given->trace ? step_with_trace(run, given, &why) || report(given->trace, &why)
                           : step_to_end(run, NULL);
    if (ok)
        print_state(run.stepped);
    return ok;
}
