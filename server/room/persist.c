#include "room/persist.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/log.h"
#include "room/context.h"
#include "room/recorder.h"
#include "room/replies.h"
#include "sim/recovery.h"

#define RETRY_INTERVAL SECOND
/// In a cluster, a checkpoint is due before a successor would take longer than this to play the
/// ticks after the last, or would have to fetch more than MAX_FAILOVER_RECORDS.
#define MAX_FAILOVER_SECONDS 0.3f

enum {
    MAX_RECORD_BYTES = 16 << 20, ///< after a checkpoint, past which the next is due at once
    MAX_FAILOVER_RECORDS = 500,
};

static int compare_schedules(const void *left, const void *right)
{
    const awaited_outcome *a = left;
    const awaited_outcome *b = right;
    return (a->schedule_id > b->schedule_id) - (a->schedule_id < b->schedule_id);
}

/// Schedules that were durable are still to come, so their senders go on waiting for them.
static void hand_over_schedules(stage *self, agenda *recovered, arena *memory)
{
    awaited_outcomes awaited = {0};
    outbox_recall_outcomes(self, &awaited, memory);
    for (appointment *each; (each = agenda_take_due(&self->agenda, UINT64_MAX)); free(each))
        *LIST_APPEND(awaited, memory) = (awaited_outcome){each->id, each->sender};
    if (awaited.count == 0)
        return;
    qsort(awaited.items, awaited.count, sizeof *awaited.items, compare_schedules);
    for (size_t i = 0; i < recovered->waiting.count; i++) {
        appointment *each = (appointment *)recovered->waiting.nodes[i];
        const awaited_outcome *found =
            bsearch(&(awaited_outcome){.schedule_id = each->id}, awaited.items, awaited.count,
                    sizeof *found, compare_schedules);
        if (found)
            each->sender = found->sender;
    }
}

static void go_back(stage *self)
{
    arena memory = {0};
    history durable = journal_recall(self->journal, &memory);
    struct sim recovered;
    failure why;
    if (sim_recover(&recovered, self->name, &durable, self->sim.options.threads, &why)) {
        log_warning(self->name, "goes back to its last durable state, at tick %" PRIu64,
                    rw_world_tick(recovered.world.physics));
        hand_over_schedules(self, &recovered.plans, &memory);
        stage_replace(self, recovered);
        stage_let_go_of_absent(self);
    } else {
        log_error(self->name, "cannot go back to its last durable state: %s",
                  failure_describe(&why).text);
    }
    self->keeping.last_change = 0;
    arena_free(&memory);
}

/// A lockstep that has the world learns of a failure by itself, and has to end first.
static bool must_wait_for_return(dispatcher *requests)
{
    requests->awaits_return |= requests->lent;
    return requests->lent;
}

/// The next owner may have what was not durable here, so nobody is told that it failed. They come
/// back by way of that owner, and ask again.
static void send_guests_on(stage *self)
{
    EACH_CLIENT(each, &self->audience)
    {
        send_queue_close(&each->send_queue, SEND_QUEUE_WORLD_MOVED);
    }
    outbox_forget(self, NULL);
}

/// Returns the state that it has acted on.
static journal_state catch_up(dispatcher *requests)
{
    stage *self = requests->stage;
    journal_status status = journal_look(self->journal);
    outbox_release(self, status.durable);
    if (status.state == JOURNAL_SOUND || status.state == JOURNAL_MENDING)
        return status.state;
    if (journal_has_moved(self->journal))
        send_guests_on(self);
    if (must_wait_for_return(requests))
        return JOURNAL_MENDING;
    bool has_lost_changes = requests->step || self->keeping.last_change > status.durable;
    if (!has_lost_changes && STAILQ_EMPTY(&self->outbox))
        return status.state;
    failure why = journal_trouble(self->journal);
    dispatcher_break_off_step(requests, why);
    if (has_lost_changes && status.state == JOURNAL_BROKEN)
        go_back(self);
    outbox_fail(self, &why);
    stage_apply_due(self);
    outbox_release(self, UINT64_MAX);
    return status.state;
}

void keeper_catch_up(dispatcher *requests)
{
    if (requests->stage->journal)
        catch_up(requests);
}

static bool has_moved_on(const stage *self)
{
    return self->keeping.last_entry != self->keeping.last_checkpoint ||
           self->keeping.checkpoint_tick != rw_world_tick(self->sim.world.physics);
}

static uint64_t mend_when_due(dispatcher *requests, uint64_t now)
{
    if (now < requests->next_mending)
        return requests->next_mending;
    record_fresh_start(requests->stage, ENTRY_RESYNC);
    requests->next_mending = now + RETRY_INTERVAL;
    return WHEN_WOKEN;
}

static bool would_slow_failover(const stage *self)
{
    const keeping *kept = &self->keeping;
    uint64_t ticks = rw_world_tick(self->sim.world.physics) - kept->checkpoint_tick;
    return self->venue->settings.registry_backend &&
           ((float)ticks * self->tick_seconds > MAX_FAILOVER_SECONDS ||
            kept->last_entry - kept->last_checkpoint > MAX_FAILOVER_RECORDS);
}

static uint64_t save_when_due(stage *self, uint64_t now)
{
    keeping *kept = &self->keeping;
    if (!has_moved_on(self) || journal_look(self->journal).durable < kept->last_checkpoint)
        return WHEN_WOKEN;
    uint64_t interval = self->venue->settings.checkpoint_interval * SECOND;
    if (kept->next_checkpoint == 0)
        kept->next_checkpoint = now + interval;
    uint64_t due = kept->next_checkpoint - (would_slow_failover(self) ? interval - SECOND : 0);
    if (now < due && kept->record_bytes < MAX_RECORD_BYTES)
        return due;
    record_fresh_start(self, ENTRY_CHECKPOINT);
    return WHEN_WOKEN;
}

uint64_t keeper_attend(dispatcher *requests)
{
    if (!requests->stage->journal)
        return WHEN_WOKEN;
    journal_state state = catch_up(requests);
    if (state == JOURNAL_BROKEN)
        return mend_when_due(requests, uv_hrtime());
    return state == JOURNAL_SOUND ? save_when_due(requests->stage, uv_hrtime()) : WHEN_WOKEN;
}

void keeper_finish(dispatcher *requests)
{
    stage *self = requests->stage;
    requests->lent = false; // its borrower gets no more turns either
    if (catch_up(requests) == JOURNAL_BROKEN)
        record_last_checkpoint(self, ENTRY_RESYNC);
    else if (has_moved_on(self) || self->sim.sessions->count > 0)
        record_last_checkpoint(self, ENTRY_CHECKPOINT);
}
