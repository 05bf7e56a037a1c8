#include "room/room.h"

#include <stdlib.h>

#include "base/log.h"
#include "room/auto_reset.h"
#include "room/persist.h"
#include "room/replica.h"
#include "room/replication.h"

#define WARNING_INTERVAL (10 * SECOND)
/// How long a world counts as overloaded after it last lost time.
#define OVERLOAD_MEMORY (2 * SECOND)
/// How long a replica waits for the owner's next beat, before its own clock times the snapshots.
#define BEAT_PATIENCE (250 * MILLISECOND)

struct room {
    uv_mutex_t floor; ///< held for a turn, or by a borrower
    uv_mutex_t queue; ///< held while waiting for the floor, so that neither keeps the other out
    inbox inbox;
    stage stage;
    dispatcher dispatcher;
    uint64_t next_reset;
    replica *replica; ///< NULL if the world is this node's own
    ticker clock;
    bool clock_runs;
    float tick_earned;  ///< in slow motion a beat is worth part of a tick
    uint64_t time_lost; ///< since the last warning
    uint64_t last_loss;
    uint64_t next_warning;
};

static void note_lost_time(struct room *running, uint64_t lost, uint64_t now)
{
    if (lost > 0)
        running->last_loss = now;
    running->stage.overloaded = running->last_loss && now - running->last_loss < OVERLOAD_MEMORY;
    running->time_lost += lost;
    if (running->time_lost < SECOND || now < running->next_warning)
        return;
    log_warning(running->stage.name,
                "cannot keep up with %u ticks a second, and has slowed down by %.1f s",
                running->clock.rate, (double)running->time_lost / SECOND);
    running->time_lost = 0;
    running->next_warning = now + WARNING_INTERVAL;
}

static void tick(struct room *running, uint64_t now, uint64_t lateness)
{
    stage *played = &running->stage;
    uint64_t start = thread_time();
    stage_note_lateness(played, lateness);
    stage_tick(played);
    histogram_observe(&played->venue->metrics.tick_time, uv_hrtime() - now);
    overload_note_tick(played, thread_time() - start);
    reset_if_due(played, &running->next_reset, now);
}

static void send_snapshots(struct room *running)
{
    uint32_t dropped = audience_send_snapshots(&running->stage.audience, &running->clock);
    if (dropped > 0)
        running->stage.venue->metrics.dropped_snapshots += dropped;
}

static void beat(struct room *running, uint64_t now)
{
    const world *played = &running->stage.sim.world;
    uint64_t lateness = now - ticker_deadline(&running->clock);
    uint64_t lost = ticker_advance(&running->clock, now);
    if (!played->paused && !running->dispatcher.step && !running->dispatcher.lent &&
        !running->replica) {
        note_lost_time(running, lost, now);
        running->tick_earned += played->speed;
        if (running->tick_earned >= 1) {
            running->tick_earned -= 1;
            tick(running, now, lateness);
        }
    }
    feed_beat(&running->stage.audience, &running->clock);
    feed_flush(&running->stage); // so that the relays need not wait for the snapshots
    send_snapshots(running);
}

/// Snapshots fall on the same ticks as the owner's.
static void echo_beat(struct room *running, uint64_t number)
{
    ticker *clock = &running->clock;
    *clock = ticker_start(rw_world_settings(running->stage.sim.world.physics)->tick_rate, 0);
    clock->beats = number;
    clock->epoch = uv_hrtime() + BEAT_PATIENCE - ticker_deadline(clock);
    running->clock_runs = true;
    send_snapshots(running);
    dispatcher_open_door(&running->dispatcher, 0);
}

/// Returns whether there may be more to play.
static bool follow_owner(struct room *running)
{
    uint64_t end = uv_hrtime() + TURN_LENGTH, number = 0;
    replica_step step;
    do {
        step = replica_advance(running->replica, &running->stage, &number);
        if (step == REPLICA_BEAT)
            echo_beat(running, number);
    } while (step != REPLICA_IDLE && uv_hrtime() < end);
    return step != REPLICA_IDLE;
}

/// A paused world's clock goes on while it has snapshots to time.
static void keep_time(struct room *running)
{
    const world *played = &running->stage.sim.world;
    uint32_t rate = rw_world_settings(played->physics)->tick_rate;
    uint64_t now = uv_hrtime();
    if (!running->clock_runs || rate != running->clock.rate)
        running->clock = ticker_start(rate, now);
    running->clock_runs = !running->dispatcher.deleted &&
                          (!played->paused || audience_wants_snapshots(&running->stage.audience));
    bool is_due = running->clock_runs && now >= ticker_deadline(&running->clock);
    if (is_due)
        beat(running, now);
    bool ticks = running->clock_runs && !played->paused;
    if (is_due || !ticks)
        dispatcher_open_door(&running->dispatcher, ticks ? ticker_deadline(&running->clock) : 0);
}

/// A tick that falls due cuts the turn short. One that is overdue does not, or a world that cannot
/// keep up would serve one request a tick.
static uint64_t end_of_turn(const struct room *running)
{
    uint64_t now = uv_hrtime();
    uint64_t due = running->clock_runs ? ticker_deadline(&running->clock) : 0;
    return due > now && due < now + TURN_LENGTH ? due : now + TURN_LENGTH;
}

static uint64_t use_turn(struct room *running)
{
    dispatcher *requests = &running->dispatcher;
    keeper_catch_up(requests);
    dispatcher_collect(requests);
    uint64_t end = end_of_turn(running);
    do {
        const audience *all = &running->stage.audience;
        bool had_described = all->described > 0;
        dispatcher_work(requests);
        // A Welcome can use up the turn, and the next tick outdates it: let others share it first.
        if (all->described > 0 && !had_described)
            end = end_of_turn(running);
    } while (dispatcher_has_work(requests) && uv_hrtime() < end);
    bool is_behind = running->replica && follow_owner(running);
    if (!running->replica)
        feed_hear_relays(&running->stage.audience);
    keep_time(running);
    uint64_t next = keeper_attend(requests);
    stage_publish(&running->stage);
    if (dispatcher_has_work(requests) || is_behind)
        return 0;
    if (requests->deleted && dispatcher_send_guests_away(requests)) {
        stage_close_journal(&running->stage); // which would wake a task that is gone
        return TASK_DONE;
    }
    if (requests->next_rested)
        next = sooner_of(next, requests->next_rested);
    return running->clock_runs ? sooner_of(next, ticker_deadline(&running->clock)) : next;
}

static uint64_t take_turn(void *context)
{
    struct room *running = context;
    host_enter(running);
    uint64_t next = use_turn(running);
    host_leave(running);
    return next;
}

static void release(void *context)
{
    struct room *freed = context;
    dispatcher_destroy(&freed->dispatcher);
    if (freed->replica)
        replica_destroy(freed->replica);
    free(freed->replica);
    stage_destroy(&freed->stage);
    inbox_destroy(&freed->inbox);
    uv_mutex_destroy(&freed->floor);
    uv_mutex_destroy(&freed->queue);
    free(freed);
}

/// It has no turn until its task is woken.
static struct room *create(const lodging *place, const char *name, struct sim taken,
                           uint64_t stored, wait_group *saved)
{
    static const task_type hosting = {take_turn, release};
    struct room *started = allocate(sizeof *started);
    task *turns = scheduler_add(place->threads, &hosting, started);
    uv_mutex_init(&started->floor);
    uv_mutex_init(&started->queue);
    inbox_init(&started->inbox, turns);
    stage_open(&started->stage, name, taken, place->venue,
               place->journal_writer
                   ? journal_open(place->journal_writer, name, stored, turns, saved)
                   : NULL);
    if (stored > 0) {
        stage_let_go_of_absent(&started->stage);
        stage_apply_due(&started->stage);
    }
    dispatcher_init(&started->dispatcher, &started->stage, &started->inbox, place->worlds,
                    place->threads);
    return started;
}

struct room *host_start(const lodging *place, const char *name, struct sim taken, uint64_t stored,
                        wait_group *saved)
{
    struct room *started = create(place, name, taken, stored, saved);
    task_wake(started->inbox.reader);
    return started;
}

struct room *room_start_replica(const lodging *place, const char *name)
{
    struct sim empty;
    failure unused;
    if (!sim_load(&empty, &(msg_Scene){.dimension = 2}, (world_options){0}, &unused))
        abort(); // nothing in it can be wrong
    empty.world.paused = true;
    struct room *started = create(
        &(lodging){.threads = place->threads, .worlds = place->worlds, .venue = place->venue}, name,
        empty, 0, NULL);
    started->replica = allocate(sizeof *started->replica);
    replica_init(started->replica, &started->stage);
    return started;
}

void host_save(struct room *stopped)
{
    keeper_finish(&stopped->dispatcher);
}

void host_send_last_replies(struct room *stopped)
{
    keeper_catch_up(&stopped->dispatcher);
}

stage *host_stage(struct room *running)
{
    return &running->stage;
}

inbox *room_inbox(struct room *running)
{
    return &running->inbox;
}

bool host_borrow(struct room *running)
{
    return !atomic_exchange(&running->dispatcher.lent, true);
}

void host_give_back(struct room *borrowed)
{
    dispatcher *requests = &borrowed->dispatcher;
    requests->lent = false;
    if (requests->awaits_return || requests->deleted)
        task_wake(borrowed->inbox.reader);
}

stage *host_enter(struct room *borrowed)
{
    uv_mutex_lock(&borrowed->queue);
    uv_mutex_lock(&borrowed->floor);
    uv_mutex_unlock(&borrowed->queue);
    return &borrowed->stage;
}

void host_leave(struct room *borrowed)
{
    feed_flush(&borrowed->stage);
    uv_mutex_unlock(&borrowed->floor);
}

bool host_is_stepping(const struct room *entered)
{
    return entered->dispatcher.step != NULL;
}
