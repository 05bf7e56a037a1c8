/// Runs a host's worlds in real time, as far as its program calls for that.
#include "local/host.h"

#include <time.h>

#include "sim/convert/state.h"

static uint64_t clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

static void beat(const local_host *host, local_world *served, uint64_t now)
{
    const world *shown = &served->sim.world;
    ticker_advance(&served->clock, now);
    served->tick_credit += shown->paused ? 0 : shown->speed;
    if (served->tick_credit >= 1) {
        served->tick_credit -= 1;
        host_tick(host, served);
        served->tick_seconds += ((float)(clock_now() - now) / SECOND - served->tick_seconds) / 16;
    }
    arena memory = {0};
    converter c = world_converter(shown, &memory, NULL);
    EACH_CLIENT_OF (each, host, served)
        if (ticker_fires_at(&served->clock, each->snapshot_rate))
            host_send(host, each, each->encoding,
                      SERVER_MESSAGE(snapshot, write_snapshot(&c, shown->physics)));
    arena_free(&memory);
}

/// A paused world has a clock for its snapshots.
static bool needs_clock(const local_host *host, const local_world *served)
{
    bool is_needed = !served->sim.world.paused;
    EACH_CLIENT_OF (each, host, served)
        is_needed |= each->snapshot_rate > 0;
    return is_needed;
}

// Only the worlds that have a client run, since nobody would see the others.
double local_advance(local_host *host)
{
    uint64_t next = UINT64_MAX;
    MAP_EACH (local_client, client, &host->clients) {
        local_world *served = client->world;
        if (!served)
            continue;
        uint64_t now = clock_now();
        uint32_t rate = rw_world_settings(served->sim.world.physics)->tick_rate;
        if (!needs_clock(host, served)) {
            served->clock = (ticker){0};
            continue;
        }
        if (served->clock.rate != rate)
            served->clock = ticker_start(rate, now);
        if (now >= ticker_deadline(&served->clock))
            beat(host, served, now);
        next = sooner_of(next, ticker_deadline(&served->clock));
    }
    uint64_t now = clock_now();
    return next == UINT64_MAX ? -1 : (double)(later_of(next, now) - now) / SECOND;
}
