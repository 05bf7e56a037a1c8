#include "cluster/ledger.h"

#include <stdlib.h>

#include "base/duration.h"
#include "base/log.h"
#include "cluster/crew.h"
#include "cluster/table.h"

/// Pruning is much of what a hand-over asks of NATS, so it waits until the clients are back.
#define PRUNING_DELAY (3 * SECOND)

enum {
    PAUSE_MS = 20,
    WRITERS = 32,
    PRUNERS = 8,
    ERASING_ATTEMPTS = 20,
    FENCING_ATTEMPTS = 100,
};

typedef struct jet_store {
    store base;
    volume volumes[VOLUME_COUNT];
    reserve room;
    deeds *owners;
    node_id writer;
    crew *writers, *pruners;
    atomic_bool is_closing;
    uv_mutex_t lock;
    table tenures;
} jet_store;

tenure ledger_tenure(store *ledger, const char *world)
{
    jet_store *self = (jet_store *)ledger;
    uv_mutex_lock(&self->lock);
    const tenure *found = table_find(&self->tenures, world);
    tenure copy = found ? *found : (tenure){0};
    uv_mutex_unlock(&self->lock);
    return copy;
}

static void set_tenure(jet_store *self, const char *world, tenure held)
{
    uv_mutex_lock(&self->lock);
    if (held.epoch)
        *(tenure *)table_ensure(&self->tenures, world, sizeof held) = held;
    else
        table_remove(&self->tenures, world);
    uv_mutex_unlock(&self->lock);
}

/// Of each volume's last entry, the one at which the history ends.
static entry_mark head_of(const entry_mark *last)
{
    return last[last[1].leg > last[0].leg];
}

static bool find_each_last(jet_store *self, const char *world, entry_mark *last, failure *why)
{
    return entry_find_last(&self->volumes[0], world, &last[0], why) != STREAM_FAILED &&
           entry_find_last(&self->volumes[1], world, &last[1], why) != STREAM_FAILED;
}

static msg_JournalEntry entry_after(entry_mark previous, uint64_t epoch, uint64_t leg)
{
    return (msg_JournalEntry){
        .epoch = epoch, .leg = leg, .previous = previous.sequence, .previous_leg = previous.leg};
}

typedef struct fencing {
    volume *target;
    const char *world;
    uint64_t epoch;
    entry_mark *last;
    stream_answer answer;
    failure why;
} fencing;

/// The writer that is to be fenced off may get in between, again and again.
static stream_answer append_fence(fencing *job)
{
    entry_mark *last = job->last;
    stream_answer answer = entry_find_last(job->target, job->world, last, &job->why);
    for (int i = 0; answer != STREAM_FAILED && i < FENCING_ATTEMPTS; i++) {
        if (last->epoch > job->epoch) {
            fail(&job->why, FAILURE_UNAVAILABLE, "another node has taken the world over");
            return STREAM_DENIED;
        }
        msg_JournalEntry fence = entry_after(*last, job->epoch, last->leg);
        answer = entry_append(job->target, job->world, fence, last, false, &job->why);
        if (answer == STREAM_DONE)
            return answer;
    }
    if (answer != STREAM_FAILED)
        fail(&job->why, FAILURE_UNAVAILABLE, "the world's last owner does not stop writing");
    return STREAM_FAILED;
}

static void fence_one(void *context, size_t index)
{
    fencing *job = (fencing *)context + index;
    job->answer = append_fence(job);
}

stream_answer ledger_fence(store *ledger, const char *world, uint64_t epoch, failure *why)
{
    jet_store *self = (jet_store *)ledger;
    tenure held = {epoch, .written_at = uv_hrtime(), .checked_at = uv_hrtime()};
    fencing jobs[VOLUME_COUNT];
    for (size_t i = 0; i < VOLUME_COUNT; i++)
        jobs[i] = (fencing){&self->volumes[i], world, epoch, .last = &held.last[i]};
    crew_for_each(self->writers, VOLUME_COUNT, fence_one, jobs);
    const fencing *worst = &jobs[jobs[0].answer == STREAM_DONE];
    if (worst->answer != STREAM_DONE)
        *why = worst->why;
    held.head = head_of(held.last);
    held.leg = held.head.leg;
    set_tenure(self, world, worst->answer == STREAM_DONE ? held : (tenure){0});
    return worst->answer;
}

typedef struct pruning {
    jet_store *self;
    uint64_t due;
    entry_mark first_entry[VOLUME_COUNT];
    uint64_t first_chunk[VOLUME_COUNT];
    char world[];
} pruning;

/// A world that has left is pruned by its next writer. If NATS has lost the entries that are to
/// stay, their sequences say nothing.
static void prune(void *context)
{
    pruning *job = context;
    jet_store *self = job->self;
    while (uv_hrtime() < job->due && !self->is_closing)
        uv_sleep(PAUSE_MS);
    bool is_safe = !self->is_closing && ledger_tenure(&self->base, job->world).epoch;
    for (size_t i = 0; i < VOLUME_COUNT && is_safe; i++)
        is_safe = entry_is_there(&self->volumes[i], job->world, job->first_entry[i]);
    for (size_t i = 0; i < VOLUME_COUNT && is_safe && ledger_tenure(&self->base, job->world).epoch;
         i++)
        entries_prune(&self->volumes[i], job->world, job->first_entry[i].sequence,
                      job->first_chunk[i], &self->is_closing);
    if (is_safe)
        reserve_note_removal(&self->room);
    free(job);
}

/// Each volume keeps its last entry, which the next one expects. What is missed goes after the next
/// checkpoint, whoever writes that.
static void prune_soon(jet_store *self, const char *world, const msg_JournalEntry *checkpoint,
                       const tenure *held)
{
    pruning *job = allocate(sizeof *job + strlen(world) + 1);
    job->self = self;
    job->due = uv_hrtime() + PRUNING_DELAY;
    for (size_t i = 0; i < VOLUME_COUNT; i++) {
        job->first_entry[i] = held->last[i];
        job->first_chunk[i] = held->last[i].sequence;
    }
    if (checkpoint->chunks.count > 0)
        job->first_chunk[volume_of(checkpoint->leg)] = checkpoint->chunks.items[0].sequence;
    memcpy(job->world, world, strlen(world) + 1);
    if (!crew_submit(self->pruners, prune, job))
        free(job);
}

static bool is_before(entry_mark found, entry_mark expected)
{
    return found.epoch < expected.epoch ||
           (found.epoch == expected.epoch && found.sequence < expected.sequence);
}

/// Entries are also gone if a successor has erased the world, so the deed decides. It is denied if
/// the world is another's.
static stream_answer confirm_loss(jet_store *self, const char *world, failure *why)
{
    deed seen;
    if (!deeds_fetch(self->owners, world, &seen, why))
        return STREAM_FAILED;
    if (!deed_is_of(seen, self->writer))
        return STREAM_DENIED;
    log_error(world, "gets a checkpoint, since NATS has lost the end of its journal; " SYNC_HINT);
    self->volumes->stream.carrier->failed_at = uv_hrtime();
    return STREAM_DONE;
}

bool ledger_check(store *ledger, const char *world)
{
    jet_store *self = (jet_store *)ledger;
    uint64_t began = uv_hrtime();
    tenure held = ledger_tenure(ledger, world);
    if (!held.epoch || held.checked_at > self->volumes->stream.carrier->failed_at)
        return true;
    entry_mark found[VOLUME_COUNT];
    failure unused;
    bool is_short = false;
    for (size_t i = 0; i < VOLUME_COUNT; i++) {
        if (entry_peek_last(&self->volumes[i], world, &found[i], &unused) == STREAM_FAILED)
            return false;
        if (is_before(found[i], held.last[i]))
            is_short = true;
        else
            found[i] = held.last[i];
    }
    stream_answer loss = is_short ? confirm_loss(self, world, &unused) : STREAM_DENIED;
    uv_mutex_lock(&self->lock);
    tenure *now = table_find(&self->tenures, world);
    if (now && loss == STREAM_DENIED)
        now->checked_at = began;
    if (now && loss == STREAM_DONE && now->written_at == held.written_at) {
        memcpy(now->last, found, sizeof found);
        now->is_broken = true;
    }
    uv_mutex_unlock(&self->lock);
    return loss != STREAM_FAILED;
}

/// Records are chained only to an entry that the same append expects, and that is thus known to be
/// there. Otherwise the whole history is written, from its checkpoint on.
static stream_answer try_in_leg(jet_store *self, store_write *asked, tenure *held)
{
    volume *target = &self->volumes[volume_of(held->leg)];
    entry_mark *last = &held->last[volume_of(held->leg)];
    arena memory = {0};
    history added = asked->added;
    bool can_chain =
        !held->is_broken && held->head.leg == held->leg && held->head.sequence == last->sequence;
    if (!can_chain && added.record_count > 0 && added.checkpoint.size == 0)
        added = asked->recall(asked, &memory);
    bool starts_anew = asked->erases || added.checkpoint.size > 0;
    msg_JournalEntry entry =
        entry_after(starts_anew ? (entry_mark){0} : held->head, held->epoch, held->leg);
    entry.erases = asked->erases;
    stream_answer answer =
        asked->erases ? STREAM_DONE
                      : entry_fill(target, asked->world, &added, &entry, &memory, &asked->why);
    if (answer == STREAM_DONE)
        answer = entry_append(target, asked->world, entry, last, true, &asked->why);
    if (answer != STREAM_DONE && entry.chunks.count > 0)
        held->has_loose_chunks[volume_of(held->leg)] = true;
    if (answer == STREAM_DONE)
        held->head = *last;
    if (answer == STREAM_DONE && added.checkpoint.size > 0)
        prune_soon(self, asked->world, &entry, held);
    arena_free(&memory);
    return answer;
}

/// It is denied only if the world has another writer. An entry of the same epoch that is in the way
/// was given up for lost, and the chain passes it by.
static stream_answer add_in_leg(jet_store *self, store_write *asked, tenure *held)
{
    entry_mark *last = &held->last[volume_of(held->leg)];
    for (;;) {
        entry_mark expected = *last;
        stream_answer answer = try_in_leg(self, asked, held);
        if (answer != STREAM_DENIED || last->epoch > held->epoch)
            return answer;
        if (!is_before(*last, expected))
            continue;
        answer = confirm_loss(self, asked->world, &asked->why);
        if (answer != STREAM_DONE) {
            *last = expected;
            return answer;
        }
        held->is_broken = true;
    }
}

/// In a full JetStream they would use up the room that deleting makes. Once an empty entry follows
/// them, no write that was given up can land and name them.
static void remove_loose_chunks(jet_store *self, const char *world, tenure *held)
{
    for (size_t i = 0; i < VOLUME_COUNT; i++) {
        entry_mark last = held->last[i], fence = last;
        failure unused;
        if (!held->has_loose_chunks[i] ||
            entry_append(&self->volumes[i], world, entry_after(last, held->epoch, last.leg), &fence,
                         false, &unused) != STREAM_DONE)
            continue;
        held->last[i] = fence;
        held->has_loose_chunks[i] = false;
        entries_remove_chunks(&self->volumes[i], world, last.sequence, fence.sequence);
    }
}

/// A checkpoint begins a leg, so that neither volume keeps an old message for long. An erasure
/// waits for the room that the reserve gives up.
static write_outcome add(jet_store *self, store_write *asked, tenure *held)
{
    uint64_t began = uv_hrtime();
    stream_answer answer;
    held->leg += asked->added.checkpoint.size > 0;
    do {
        held->leg = volumes_choose_leg(self->volumes, held->leg);
        answer = add_in_leg(self, asked, held);
    } while ((answer == STREAM_SILENT || (answer == STREAM_FULL && asked->erases)) &&
             stream_bear_silence(&self->volumes[volume_of(held->leg)].stream, began));
    if (answer == STREAM_FULL)
        remove_loose_chunks(self, asked->world, held);
    held->written_at = uv_hrtime();
    held->is_broken = false; // the write after one that failed is a checkpoint
    if (answer != STREAM_DENIED)
        return answer == STREAM_DONE ? WRITE_DURABLE : WRITE_FAILED;
    fail(&asked->why, FAILURE_UNAVAILABLE, "another node has taken the world over");
    return WRITE_FENCED;
}

/// No later checkpoint will remove what this misses, so it makes sure.
static bool remove_all(jet_store *self, volume *target, const char *world, uint64_t last)
{
    failure unused;
    entry_mark left = {.sequence = last};
    for (int i = 0; i < ERASING_ATTEMPTS && left.sequence > 0 && left.sequence == last; i++) {
        uv_sleep((unsigned)i);
        entries_prune(target, world, last + 1, last + 1, &self->is_closing);
        if (entry_find_last(target, world, &left, &unused) == STREAM_FAILED)
            return false;
    }
    return left.sequence == 0;
}

/// The erasure goes last, or an older leg would pass for the history.
void ledger_discard(store *ledger, const char *world, uint64_t epoch)
{
    jet_store *self = (jet_store *)ledger;
    failure unused;
    entry_mark last[VOLUME_COUNT];
    if (!find_each_last(self, world, last, &unused) || last[0].epoch != epoch ||
        last[1].epoch != epoch)
        return;
    size_t newer = volume_of(head_of(last).leg), older = volume_of(newer + 1);
    if (remove_all(self, &self->volumes[older], world, last[older].sequence))
        remove_all(self, &self->volumes[newer], world, last[newer].sequence);
    reserve_note_removal(&self->room);
}

typedef struct group {
    jet_store *self;
    store_write *writes;
} group;

static void write_one(void *context, size_t index)
{
    const group *all = context;
    store_write *asked = &all->writes[index];
    tenure held = ledger_tenure(&all->self->base, asked->world);
    if (asked->leaves || !held.epoch) {
        fail(&asked->why, FAILURE_UNAVAILABLE, "the world has moved to another node");
        asked->outcome = WRITE_FENCED;
    } else {
        asked->outcome = add(all->self, asked, &held);
    }
    bool is_over =
        asked->outcome == WRITE_FENCED || (asked->erases && asked->outcome == WRITE_DURABLE);
    set_tenure(all->self, asked->world, is_over ? (tenure){0} : held);
}

static void write_all(store *base, store_write *writes, size_t count)
{
    jet_store *self = (jet_store *)base;
    crew_for_each(self->writers, count, write_one, &(group){self, writes});
}

bool ledger_write(store *ledger, store_write written, failure *why)
{
    write_all(ledger, &written, 1);
    if (written.outcome != WRITE_DURABLE)
        *why = written.why;
    return written.outcome == WRITE_DURABLE;
}

static bool read_world(store *base, const char *world, history *whole, arena *memory, failure *why)
{
    jet_store *self = (jet_store *)base;
    tenure held = ledger_tenure(base, world);
    if (!held.epoch && !find_each_last(self, world, held.last, why))
        return false;
    return entries_read(self->volumes, held.epoch ? held.head : head_of(held.last), whole, memory,
                        why);
}

static void close_store(store *base)
{
    jet_store *self = (jet_store *)base;
    self->is_closing = true;
    crew_free(self->writers);
    crew_free(self->pruners);
    reserve_close(&self->room);
    volumes_close(self->volumes);
    table_free(&self->tenures);
    uv_mutex_destroy(&self->lock);
    free(self);
}

store *ledger_open(premises place, deeds *owners, node_id writer, failure *why)
{
    static const store_type type = {.read = read_world, .write = write_all, .close = close_store};
    jet_store *self = allocate(sizeof *self);
    self->base.type = &type;
    self->owners = owners;
    self->writer = writer;
    self->writers = crew_create(WRITERS);
    self->pruners = crew_create(PRUNERS);
    uv_mutex_init(&self->lock);
    if (volumes_open(self->volumes, &self->room, place, why) &&
        reserve_open(&self->room, place.carrier, self->volumes->stream.replicas, why))
        return &self->base;
    close_store(&self->base);
    return NULL;
}

bool ledger_has_room(store *ledger, failure *why)
{
    return reserve_check(&((jet_store *)ledger)->room, why);
}

volume *ledger_volumes(store *ledger)
{
    return ((jet_store *)ledger)->volumes;
}
