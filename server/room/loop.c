#include "room/loop.h"

#include <stdlib.h>

#include "base/log.h"
#include "base/thread.h"
#include "room/commit.h"
#include "room/dispatch.h"
#include "room/persist.h"
#include "room/playback.h"
#include "room/record.h"
#include "room/replica.h"
#include "room/replies.h"
#include "room/tick.h"
#include "room/watchdog.h"

/// How long a world counts as overloaded after it last lost time.
#define OVERLOAD_MEMORY (2 * SECOND)
/// How long a replica waits for the owner's next beat, before its own clock times the snapshots.
#define BEAT_TIMEOUT (250 * MILLISECOND)

static void note_lost_time(struct room *room, uint64_t lost, uint64_t now)
{
    room_clock *clock = &room->clock;
    if (lost > 0)
        clock->last_loss = now;
    clock->is_overloaded = clock->last_loss && now - clock->last_loss < OVERLOAD_MEMORY;
    clock->time_lost += lost;
    if (clock->time_lost < SECOND ||
        !rate_limiter_try(&clock->warnings, now, WARNING_INTERVAL, WARNING_INTERVAL))
        return;
    log_warning(room->name, "cannot keep up with %u ticks a second, and has slowed down by %.1f s",
                clock->ticker.rate, (double)clock->time_lost / SECOND);
    clock->time_lost = 0;
}

static void note_lateness(struct room *room, uint64_t lateness)
{
    int bucket = 0;
    while (bucket < LATENESS_BUCKETS - 1 && lateness >= histogram_bound(bucket))
        bucket++;
    room->info.tick_lateness[bucket]++;
    histogram_observe(&room->server->metrics.tick_lateness, lateness);
}

static void auto_reset(struct room *room)
{
    world fresh;
    failure why;
    if (sim_load_origin(&room->sim, &fresh, &why)) {
        room_reset(room, &fresh);
        log_info(room->name, "has reset itself");
    } else {
        log_error(room->name, "cannot reset itself: %s", failure_describe(&why).text);
        room->changed_at = 0;
    }
    room->clock.next_reset = 0;
}

static void auto_reset_if_due(struct room *room, uint64_t now)
{
    uint64_t period = room->server->settings.reset_every * SECOND;
    uint64_t idle_time = room->server->settings.reset_when_idle * SECOND;
    if (room->clock.next_reset == 0)
        room->clock.next_reset = now + period;
    bool is_due = (period > 0 && now >= room->clock.next_reset) ||
                  (idle_time > 0 && room->changed_at > 0 && now >= room->changed_at + idle_time);
    failure unused;
    if (is_due && room->mode == ROOM_LIVE && room_is_writable(room, &unused))
        auto_reset(room);
}

static void tick_by_clock(struct room *room, uint64_t now, uint64_t lateness)
{
    uint64_t start = thread_time();
    note_lateness(room, lateness);
    room_tick(room);
    histogram_observe(&room->server->metrics.tick_time, uv_hrtime() - now);
    watchdog_note_tick(room, thread_time() - start);
    auto_reset_if_due(room, now);
}

static void send_snapshots(struct room *room)
{
    uint32_t dropped = broadcast_snapshots(&room->clients, &room->clock.ticker);
    if (dropped > 0)
        room->server->metrics.dropped_snapshots += dropped;
}

static void beat(struct room *room, uint64_t now)
{
    room_clock *clock = &room->clock;
    const world *served = &room->sim.world;
    uint64_t lateness = now - ticker_deadline(&clock->ticker);
    uint64_t lost = ticker_advance(&clock->ticker, now);
    if (!served->paused && !room->step && !room->is_borrowed && room->mode != ROOM_REPLICA) {
        note_lost_time(room, lost, now);
        if (beat_earns_tick(&clock->tick_credit, served->speed))
            tick_by_clock(room, now, lateness);
    }
    replicate_beat(&room->clients, &clock->ticker);
    replication_flush(&room->clients, &room->sim); // so that replicas need not wait for snapshots
    send_snapshots(room);
}

/// Snapshots fall on the same ticks as the owner's.
static void follow_beat(struct room *room, uint64_t number)
{
    ticker *beats = &room->clock.ticker;
    *beats = ticker_start(rw_world_settings(room->sim.world.physics)->tick_rate, 0);
    beats->beats = number;
    beats->epoch = uv_hrtime() + BEAT_TIMEOUT - ticker_deadline(beats);
    room->clock.is_running = true;
    send_snapshots(room);
    dispatch_allow_welcomes(room, 0);
}

/// Returns whether there may be more to play.
static bool follow_owner(struct room *room)
{
    uint64_t end = uv_hrtime() + TURN_LENGTH, number = 0;
    replica_step step;
    do {
        step = replica_advance(room, &number);
        if (step == REPLICA_BEAT)
            follow_beat(room, number);
    } while (step != REPLICA_IDLE && uv_hrtime() < end);
    return step != REPLICA_IDLE;
}

/// A paused world's clock goes on while it has snapshots to time.
static void run_clock(struct room *room)
{
    room_clock *clock = &room->clock;
    const world *served = &room->sim.world;
    uint32_t rate = rw_world_settings(served->physics)->tick_rate;
    uint64_t now = uv_hrtime();
    if (!clock->is_running || rate != clock->ticker.rate)
        clock->ticker = ticker_start(rate, now);
    clock->is_running =
        !room->is_deleted && (!served->paused || clients_want_snapshots(&room->clients));
    bool is_due = clock->is_running && now >= ticker_deadline(&clock->ticker);
    if (is_due)
        beat(room, now);
    bool ticks = clock->is_running && !served->paused;
    if (is_due || !ticks)
        dispatch_allow_welcomes(room, ticks ? ticker_deadline(&clock->ticker) : 0);
}

/// A tick that falls due cuts the turn short. One that is overdue does not, or a world that cannot
/// keep up would serve one request a tick.
static uint64_t end_of_turn(const struct room *room)
{
    uint64_t now = uv_hrtime();
    uint64_t due = room->clock.is_running ? ticker_deadline(&room->clock.ticker) : 0;
    return due > now && due < now + TURN_LENGTH ? due : now + TURN_LENGTH;
}

static void serve_requests(struct room *room)
{
    dispatch_collect(room);
    uint64_t end = end_of_turn(room);
    do {
        bool had_welcomed = room->clients.welcomes.sent > 0;
        dispatch_next(room);
        // A Welcome can use up the turn, and the next tick outdates it: let others share it first.
        if (room->clients.welcomes.sent > 0 && !had_welcomed)
            end = end_of_turn(room);
    } while (dispatch_has_work(room) && uv_hrtime() < end);
}

static void close_journal(struct room *room)
{
    if (room->journal)
        journal_close(room->journal);
    room->journal = NULL;
}

/// Returns when the room wants its next turn.
static uint64_t run_turn(struct room *room)
{
    persist_poll(room);
    serve_requests(room);
    bool is_behind = room->mode == ROOM_REPLICA && follow_owner(room);
    if (room->mode != ROOM_REPLICA)
        replication_receive(&room->clients);
    run_clock(room);
    uint64_t next = persist_run(room);
    room_update_info(room);
    if (dispatch_has_work(room) || is_behind)
        return 0;
    if (room->is_deleted && dispatch_close_clients(room)) {
        close_journal(room); // which would wake a task that is gone
        return TASK_DONE;
    }
    if (room->unblock_at)
        next = sooner_of(next, room->unblock_at);
    return room->clock.is_running ? sooner_of(next, ticker_deadline(&room->clock.ticker)) : next;
}

static uint64_t take_turn(void *room)
{
    room_lock(room);
    uint64_t next = run_turn(room);
    room_unlock(room);
    return next;
}

void room_free(struct room *room)
{
    dispatch_drop_requests(room);
    replica_free(room->replica);
    close_journal(room);
    record_end(room);
    replies_drop(room, NULL);
    clients_destroy(&room->clients);
    buffer_free(&room->watchdog.samples);
    past_forget(&room->past, &room->sim.world);
    sim_free(&room->sim);
    inbox_destroy(&room->inbox);
    uv_mutex_destroy(&room->info.lock);
    uv_mutex_destroy(&room->lock);
    uv_mutex_destroy(&room->turnstile);
    free(room);
}

static void release(void *room)
{
    room_free(room);
}

/// With a server it gets a task, which has no turn until it is woken.
static struct room *create(server_context *server, const char *name, room_def def)
{
    static const task_type type = {take_turn, release};
    struct room *room = allocate(sizeof *room);
    snprintf(room->name, sizeof room->name, "%s", name);
    room->mode = def.playback ? ROOM_REPLAY : ROOM_LIVE;
    room->server = server;
    room->playback = def.playback;
    room->recording = def.recording;
    uv_mutex_init(&room->lock);
    uv_mutex_init(&room->turnstile);
    uv_mutex_init(&room->info.lock);
    inbox_init(&room->inbox, server ? scheduler_add(server->scheduler, &type, room) : NULL);
    STAILQ_INIT(&room->runnable);
    STAILQ_INIT(&room->blocked);
    STAILQ_INIT(&room->held_replies);
    room_install(room, def.sim);
    clients_init(&room->clients, &room->sim.world, room->name);
    record_start(room);
    if (room->mode == ROOM_REPLAY)
        playback_start(room);
    room_update_info(room);
    return room;
}

struct room *room_create_headless(const char *name, room_def def)
{
    return create(NULL, name, def);
}

static struct room *start(server_context *server, const char *name, room_def def, wait_group *saved)
{
    struct room *room = create(server, name, def);
    task *turns = room->inbox.reader;
    if (server->journal_writer)
        room->journal = journal_open(server->journal_writer, name, def.last_entry, turns, saved);
    if (def.last_entry > 0) {
        room_release_orphans(room);
        room_apply_due(room);
    }
    if (room->journal)
        record_begin_run(room);
    task_wake(turns);
    return room;
}

const room_ops room_loop_ops = {start, persist_finish, persist_poll};

struct room *room_start_replica(server_context *server, const char *name)
{
    room_def empty = {0};
    failure unused;
    if (!sim_load(&empty.sim, &(msg_Scene){.dimension = 2}, (world_options){0}, &unused))
        abort(); // nothing in it can be wrong
    empty.sim.world.paused = true;
    struct room *room = create(server, name, empty);
    replica_init(room);
    return room;
}
