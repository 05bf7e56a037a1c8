#include "room/persist.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/log.h"
#include "room/commit.h"
#include "room/dispatch.h"
#include "room/record.h"
#include "room/recovery.h"
#include "room/registry.h"
#include "room/replies.h"
#include "room/tick.h"

#define RETRY_INTERVAL SECOND
/// In a cluster, a checkpoint is due before a successor would take longer than this to play the
/// ticks after the last, or would have to fetch more than MAX_FAILOVER_RECORDS.
#define MAX_FAILOVER_SECONDS 0.3f
#define BORROW_TIMEOUT (5 * SECOND)
/// For a `step`, or a command such as `createWorld`, whose sender would otherwise get no reply.
#define IN_PROGRESS_TIMEOUT (500 * MILLISECOND)

enum {
    MAX_RECORD_BYTES = 16 << 20, ///< after a checkpoint, past which the next is due at once
    MAX_FAILOVER_RECORDS = 500,
};

/// Schedules that were durable are still to come, so their senders go on waiting for them.
static void hand_over_schedules(struct room *room, const schedule_queue *recovered)
{
    map awaited = {0};
    replies_withdraw_outcomes(room, &awaited);
    schedule_queue *queue = &room->sim.world.schedules;
    for (scheduled_batch *each; (each = schedule_take_due(queue, UINT64_MAX)); free(each))
        *(schedule_ref *)map_ensure(&awaited, MAP_KEY(each->ref.id), sizeof each->ref) = each->ref;
    for (size_t i = 0; i < recovered->waiting.count; i++) {
        scheduled_batch *each = schedule_at(recovered, i);
        const schedule_ref *found = map_find(&awaited, MAP_KEY(each->ref.id));
        if (found)
            each->ref = *found;
    }
    map_free(&awaited);
}

static void roll_back(struct room *room)
{
    arena memory = {0};
    history durable = journal_durable_history(room->journal, &memory);
    struct sim recovered;
    failure why;
    if (recover_history(&recovered, room->name, &durable, room->sim.options.threads, &why)) {
        log_warning(room->name, "goes back to its last durable state, at tick %" PRIu64,
                    rw_world_tick(recovered.world.physics));
        hand_over_schedules(room, &recovered.world.schedules);
        room_replace(room, recovered);
        room_release_orphans(room);
    } else {
        log_error(room->name, "cannot go back to its last durable state: %s",
                  failure_describe(&why).text);
    }
    room->position.last_change = 0;
    arena_free(&memory);
}

/// The next owner may have what was not durable here, so nobody is told that it failed. They
/// reconnect by way of that owner, and ask again.
static void redirect_clients(struct room *room)
{
    EACH_CLIENT(each, &room->clients)
    {
        send_queue_close(&each->send_queue, SEND_QUEUE_WORLD_MOVED);
    }
    replies_drop(room, NULL);
}

/// Returns the state that it has acted on.
static journal_state poll_journal(struct room *room)
{
    journal_status status = journal_get_status(room->journal);
    replies_release(room, status.durable);
    if (status.state == JOURNAL_IN_SYNC || status.state == JOURNAL_SYNCING)
        return status.state;
    if (journal_has_moved(room->journal))
        redirect_clients(room);
    if (room->is_borrowed) { // a lockstep learns of the failure by itself, and has to end first
        room->awaited |= BLOCK_BIT(BLOCKED_BY_BORROWER);
        return JOURNAL_SYNCING;
    }
    bool has_lost_changes = room->step || room->position.last_change > status.durable;
    if (!has_lost_changes && STAILQ_EMPTY(&room->held_replies))
        return status.state;
    failure why = journal_error(room->journal);
    dispatch_abort_step(room, why);
    if (has_lost_changes && status.state == JOURNAL_OUT_OF_SYNC)
        roll_back(room);
    replies_fail(room, &why);
    room_apply_due(room);
    replies_release(room, UINT64_MAX);
    return status.state;
}

void persist_poll(struct room *room)
{
    if (room->journal)
        poll_journal(room);
}

static bool is_checkpoint_stale(const struct room *room)
{
    return room->position.last_entry != room->position.last_checkpoint ||
           room->position.checkpoint_tick != room_tick_count(room);
}

static uint64_t resync_when_due(struct room *room, uint64_t now)
{
    if (!rate_limiter_try(&room->resyncs, now, RETRY_INTERVAL, RETRY_INTERVAL))
        return now + rate_limiter_debt(&room->resyncs, now);
    record_checkpoint(room, ENTRY_RESYNC);
    return WHEN_WOKEN;
}

static bool would_slow_failover(const struct room *room)
{
    const journal_position *at = &room->position;
    uint64_t ticks = room_tick_count(room) - at->checkpoint_tick;
    return room->server->settings.registry_backend &&
           ((float)ticks * room->tick_seconds > MAX_FAILOVER_SECONDS ||
            at->last_entry - at->last_checkpoint > MAX_FAILOVER_RECORDS);
}

static uint64_t checkpoint_when_due(struct room *room, uint64_t now)
{
    journal_position *at = &room->position;
    if (!is_checkpoint_stale(room) ||
        journal_get_status(room->journal).durable < at->last_checkpoint)
        return WHEN_WOKEN;
    uint64_t interval = room->server->settings.checkpoint_interval * SECOND;
    if (at->next_checkpoint == 0)
        at->next_checkpoint = now + interval;
    uint64_t due = at->next_checkpoint - (would_slow_failover(room) ? interval - SECOND : 0);
    if (now < due && at->record_bytes < MAX_RECORD_BYTES)
        return due;
    record_checkpoint(room, ENTRY_CHECKPOINT);
    return WHEN_WOKEN;
}

uint64_t persist_run(struct room *room)
{
    if (!room->journal)
        return WHEN_WOKEN;
    journal_state state = poll_journal(room);
    if (state == JOURNAL_OUT_OF_SYNC)
        return resync_when_due(room, uv_hrtime());
    return state == JOURNAL_IN_SYNC ? checkpoint_when_due(room, uv_hrtime()) : WHEN_WOKEN;
}

void persist_finish(struct room *room)
{
    room->is_borrowed = false; // its borrower gets no more turns either
    if (poll_journal(room) == JOURNAL_OUT_OF_SYNC)
        record_last_checkpoint(room, ENTRY_RESYNC);
    else if (is_checkpoint_stale(room) || map_count(&room->sim.sessions->by_key) > 0)
        record_last_checkpoint(room, ENTRY_CHECKPOINT);
}

static struct room *borrow(struct registry *worlds, const char *name, failure *why)
{
    struct room *room = NULL;
    uint64_t deadline = uv_hrtime() + BORROW_TIMEOUT;
    while (registry_borrow(worlds, (string_list){&name, 1}, &room, why) == 0) {
        if (why->kind == FAILURE_NOT_FOUND || uv_hrtime() > deadline) {
            fail(why, FAILURE_UNAVAILABLE, "the world is %s",
                 why->kind == FAILURE_NOT_FOUND ? "not running" : "busy with a lockstep");
            return NULL;
        }
        uv_sleep(1);
    }
    return room;
}

static bool has_request_in_progress(const struct room *room)
{
    EACH_CLIENT(each, &room->clients)
    {
        if (each->in_progress)
            return true;
    }
    return false;
}

static void lock_when_idle(struct room *room)
{
    uint64_t deadline = uv_hrtime() + IN_PROGRESS_TIMEOUT;
    room_lock(room);
    while (has_request_in_progress(room) && uv_hrtime() < deadline) {
        room_unlock(room);
        uv_sleep(1);
        room_lock(room);
    }
}

struct room *room_freeze(struct registry *worlds, const char *name, failure *why)
{
    struct room *room = borrow(worlds, name, why);
    if (!room)
        return NULL;
    wait_group saved;
    wait_group_begin(&saved);
    lock_when_idle(room);
    bool is_open = journal_is_open(room->journal, why);
    if (is_open) {
        record_last_checkpoint(room, ENTRY_CHECKPOINT);
        record_progress(room, NULL, &saved);
    }
    room_unlock(room);
    if (wait_group_wait(&saved, why) && is_open)
        return room;
    room_unfreeze(room);
    return NULL;
}

void room_unfreeze(struct room *room)
{
    room_lock(room);
    room_give_back(room);
    task_wake(room->inbox.reader);
    room_unlock(room);
}
