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

static void send_snapshots(const local_host *host, const local_world *served)
{
    const world *shown = &served->sim.world;
    arena memory = {0};
    converter c = world_converter(shown, &memory, NULL);
    lazy_message shared = {0};
    EACH_CLIENT_OF (each, host, served) {
        if (!ticker_fires_at(&served->clock, each->snapshot_rate))
            continue;
        if (!shared.message.which_message)
            shared.message = SERVER_MESSAGE(snapshot, write_snapshot(&c, shown->physics));
        host_send_shared(host, each, each->encoding, &shared);
    }
    message_release_each(shared.encoded);
    arena_free(&memory);
}

static void beat(const local_host *host, local_world *served, uint64_t now)
{
    const world *ticked = &served->sim.world;
    ticker_advance(&served->clock, now);
    if (!ticked->paused && beat_earns_tick(&served->tick_credit, ticked->speed)) {
        host_tick(host, served);
        average_tick_time(&served->tick_seconds, clock_now() - now);
    }
    send_snapshots(host, served);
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
