#include "host/host.h"

#include <stdio.h>
#include <stdlib.h>

#include "host/dispatcher.h"

#define WARNING_INTERVAL (10 * SECOND)
/// How long a world counts as overloaded after it last lost time.
#define OVERLOAD_MEMORY (2 * SECOND)

struct host {
    uv_mutex_t floor; ///< held for a turn, or by a borrower
    uv_mutex_t queue; ///< held while waiting for the floor, so that neither keeps the other out
    inbox inbox;
    stage stage;
    dispatcher dispatcher;
    metronome clock;
    bool clock_runs;
    float tick_earned;  ///< in slow motion a beat is worth part of a tick
    uint64_t time_lost; ///< since the last warning
    uint64_t last_loss;
    uint64_t next_warning;
};

static void note_lost_time(host *running, uint64_t lost, uint64_t now)
{
    if (lost > 0)
        running->last_loss = now;
    running->stage.overloaded = running->last_loss && now - running->last_loss < OVERLOAD_MEMORY;
    running->time_lost += lost;
    if (running->time_lost < SECOND || now < running->next_warning)
        return;
    fprintf(stderr,
            "rotorwire: world \"%s\" cannot keep up with %u ticks a second, and has slowed down by "
            "%.1f s\n",
            running->stage.name, running->clock.rate, (double)running->time_lost / SECOND);
    running->time_lost = 0;
    running->next_warning = now + WARNING_INTERVAL;
}

static void beat(host *running, uint64_t now)
{
    const world *played = &running->stage.show.world;
    uint64_t lateness = now - metronome_deadline(&running->clock);
    uint64_t lost = metronome_beat(&running->clock, now);
    if (!played->paused && !running->dispatcher.step && !running->dispatcher.lent) {
        note_lost_time(running, lost, now);
        running->tick_earned += played->speed;
        if (running->tick_earned >= 1) {
            running->tick_earned -= 1;
            stage_note_lateness(&running->stage, lateness);
            stage_tick(&running->stage);
        }
    }
    audience_send_snapshots(&running->stage.audience, &running->clock);
}

/// A paused world's clock goes on while it has snapshots to time.
static void keep_time(host *running)
{
    const world *played = &running->stage.show.world;
    uint32_t rate = rw_world_settings(played->physics)->tick_rate;
    uint64_t now = uv_hrtime();
    if (!running->clock_runs || rate != running->clock.rate)
        running->clock = metronome_start(rate, now);
    running->clock_runs = !running->dispatcher.deleted &&
                          (!played->paused || audience_wants_snapshots(&running->stage.audience));
    bool is_due = running->clock_runs && now >= metronome_deadline(&running->clock);
    if (is_due)
        beat(running, now);
    if (is_due || !running->clock_runs || played->paused)
        dispatcher_open_door(&running->dispatcher);
}

/// A tick that falls due cuts the turn short. One that is overdue does not, or a world that cannot
/// keep up would serve one request a tick.
static uint64_t end_of_turn(const host *running)
{
    uint64_t now = uv_hrtime();
    uint64_t due = running->clock_runs ? metronome_deadline(&running->clock) : 0;
    return due > now && due < now + TURN_LENGTH ? due : now + TURN_LENGTH;
}

static uint64_t use_turn(host *running)
{
    dispatcher *requests = &running->dispatcher;
    dispatcher_collect(requests);
    uint64_t end = end_of_turn(running);
    do {
        const audience *all = &running->stage.audience;
        bool had_described = all->has_described;
        dispatcher_work(requests);
        // A Welcome can use up the turn, and the next tick outdates it: let others share it first.
        if (all->has_described && !had_described)
            end = end_of_turn(running);
    } while (dispatcher_has_work(requests) && uv_hrtime() < end);
    keep_time(running);
    stage_publish(&running->stage);
    if (dispatcher_has_work(requests))
        return 0;
    if (requests->deleted)
        return dispatcher_send_guests_away(requests) ? TASK_DONE : WHEN_WOKEN;
    return running->clock_runs ? metronome_deadline(&running->clock) : WHEN_WOKEN;
}

static uint64_t take_turn(void *context)
{
    host *running = context;
    host_enter(running);
    uint64_t next = use_turn(running);
    host_leave(running);
    return next;
}

static void release(void *context)
{
    host *freed = context;
    dispatcher_destroy(&freed->dispatcher);
    stage_destroy(&freed->stage);
    inbox_destroy(&freed->inbox);
    uv_mutex_destroy(&freed->floor);
    uv_mutex_destroy(&freed->queue);
    free(freed);
}

host *host_start(pool *threads, struct directory *worlds, const char *name, production taken)
{
    static const task_type hosting = {take_turn, release};
    host *started = allocate(sizeof *started);
    task *turns = pool_add(threads, &hosting, started);
    uv_mutex_init(&started->floor);
    uv_mutex_init(&started->queue);
    inbox_init(&started->inbox, turns);
    stage_init(&started->stage, name, taken);
    dispatcher_init(&started->dispatcher, &started->stage, &started->inbox, worlds, threads);
    task_wake(turns);
    return started;
}

stage *host_stage(host *running)
{
    return &running->stage;
}

inbox *host_inbox(host *running)
{
    return &running->inbox;
}

bool host_borrow(host *running)
{
    return !atomic_exchange(&running->dispatcher.lent, true);
}

void host_give_back(host *borrowed)
{
    dispatcher *requests = &borrowed->dispatcher;
    requests->lent = false;
    if (requests->awaits_return || requests->deleted)
        task_wake(borrowed->inbox.reader);
}

stage *host_enter(host *borrowed)
{
    uv_mutex_lock(&borrowed->queue);
    uv_mutex_lock(&borrowed->floor);
    uv_mutex_unlock(&borrowed->queue);
    return &borrowed->stage;
}

void host_leave(host *borrowed)
{
    uv_mutex_unlock(&borrowed->floor);
}

bool host_is_stepping(const host *entered)
{
    return entered->dispatcher.step != NULL;
}
