#include "nats/journal_store.h"

#include <stdlib.h>

#include "base/duration.h"
#include "base/log.h"
#include "base/thread.h"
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

typedef struct journal_store {
    store base;
    journal_stream streams[JOURNAL_STREAMS];
    reserve room;
    assignments *owners;
    node_id writer;
    thread_pool *writers, *pruners;
    atomic_bool is_closing;
    uv_mutex_t lock;
    table writers_by_world;
} journal_store;

writer_state journal_store_writer(store *journal, const char *world)
{
    journal_store *self = (journal_store *)journal;
    uv_mutex_lock(&self->lock);
    const writer_state *found = table_find(&self->writers_by_world, world);
    writer_state copy = found ? *found : (writer_state){0};
    uv_mutex_unlock(&self->lock);
    return copy;
}

static void set_tenure(journal_store *self, const char *world, writer_state held)
{
    uv_mutex_lock(&self->lock);
    if (held.epoch)
        *(writer_state *)table_ensure(&self->writers_by_world, world, sizeof held) = held;
    else
        table_remove(&self->writers_by_world, world);
    uv_mutex_unlock(&self->lock);
}

/// Of each volume's last entry, the one at which the history ends.
static entry_position head_of(const entry_position *last)
{
    return last[last[1].segment > last[0].segment];
}

static bool find_each_last(journal_store *self, const char *world, entry_position *last,
                           failure *why)
{
    return entry_find_last(&self->streams[0], world, &last[0], why) != JS_FAILED &&
           entry_find_last(&self->streams[1], world, &last[1], why) != JS_FAILED;
}

static msg_JournalEntry entry_after(entry_position previous, uint64_t epoch, uint64_t segment)
{
    return (msg_JournalEntry){.epoch = epoch,
                              .segment = segment,
                              .previous = previous.sequence,
                              .previous_segment = previous.segment};
}

typedef struct fencing {
    journal_stream *target;
    const char *world;
    uint64_t epoch;
    entry_position *last;
    js_status answer;
    failure why;
} fencing;

/// The writer that is to be fenced off may get in between, again and again.
static js_status append_fence(fencing *job)
{
    entry_position *last = job->last;
    js_status answer = entry_find_last(job->target, job->world, last, &job->why);
    for (int i = 0; answer != JS_FAILED && i < FENCING_ATTEMPTS; i++) {
        if (last->epoch > job->epoch) {
            fail(&job->why, FAILURE_UNAVAILABLE, "another node has taken the world over");
            return JS_DENIED;
        }
        msg_JournalEntry fence = entry_after(*last, job->epoch, last->segment);
        answer = entry_append(job->target, job->world, fence, last, false, &job->why);
        if (answer == JS_OK)
            return answer;
    }
    if (answer != JS_FAILED)
        fail(&job->why, FAILURE_UNAVAILABLE, "the world's last owner does not stop writing");
    return JS_FAILED;
}

static void fence_one(void *context, size_t index)
{
    fencing *job = (fencing *)context + index;
    job->answer = append_fence(job);
}

js_status journal_store_fence(store *journal, const char *world, uint64_t epoch, failure *why)
{
    journal_store *self = (journal_store *)journal;
    writer_state held = {epoch, .written_at = uv_hrtime(), .checked_at = uv_hrtime()};
    fencing jobs[JOURNAL_STREAMS];
    for (size_t i = 0; i < JOURNAL_STREAMS; i++)
        jobs[i] = (fencing){&self->streams[i], world, epoch, .last = &held.last[i]};
    thread_pool_for_each(self->writers, JOURNAL_STREAMS, fence_one, jobs);
    const fencing *worst = &jobs[jobs[0].answer == JS_OK];
    if (worst->answer != JS_OK)
        *why = worst->why;
    held.head = head_of(held.last);
    held.segment = held.head.segment;
    set_tenure(self, world, worst->answer == JS_OK ? held : (writer_state){0});
    return worst->answer;
}

typedef struct pruning {
    journal_store *self;
    uint64_t due;
    entry_position first_entry[JOURNAL_STREAMS];
    uint64_t first_chunk[JOURNAL_STREAMS];
    char world[];
} pruning;

/// A world that has left is pruned by its next writer. If NATS has lost the entries that are to
/// stay, their sequences say nothing.
static void prune(void *context)
{
    pruning *job = context;
    journal_store *self = job->self;
    while (uv_hrtime() < job->due && !self->is_closing)
        uv_sleep(PAUSE_MS);
    bool is_safe = !self->is_closing && journal_store_writer(&self->base, job->world).epoch;
    for (size_t i = 0; i < JOURNAL_STREAMS && is_safe; i++)
        is_safe = entry_exists(&self->streams[i], job->world, job->first_entry[i]);
    for (size_t i = 0;
         i < JOURNAL_STREAMS && is_safe && journal_store_writer(&self->base, job->world).epoch; i++)
        entries_prune(&self->streams[i], job->world, job->first_entry[i].sequence,
                      job->first_chunk[i], &self->is_closing);
    if (is_safe)
        reserve_note_removal(&self->room);
    free(job);
}

/// Each volume keeps its last entry, which the next one expects. What is missed goes after the next
/// checkpoint, whoever writes that.
static void prune_soon(journal_store *self, const char *world, const msg_JournalEntry *checkpoint,
                       const writer_state *held)
{
    pruning *job = allocate(sizeof *job + strlen(world) + 1);
    job->self = self;
    job->due = uv_hrtime() + PRUNING_DELAY;
    for (size_t i = 0; i < JOURNAL_STREAMS; i++) {
        job->first_entry[i] = held->last[i];
        job->first_chunk[i] = held->last[i].sequence;
    }
    if (checkpoint->chunks.count > 0)
        job->first_chunk[stream_of_segment(checkpoint->segment)] =
            checkpoint->chunks.items[0].sequence;
    memcpy(job->world, world, strlen(world) + 1);
    if (!thread_pool_submit(self->pruners, prune, job))
        free(job);
}

static bool is_before(entry_position found, entry_position expected)
{
    return found.epoch < expected.epoch ||
           (found.epoch == expected.epoch && found.sequence < expected.sequence);
}

/// Entries are also gone if a successor has erased the world, so the deed decides. It is denied if
/// the world is another's.
static js_status confirm_loss(journal_store *self, const char *world, failure *why)
{
    assignment seen;
    if (!assignments_fetch(self->owners, world, &seen, why))
        return JS_FAILED;
    if (!is_assigned_to(seen, self->writer))
        return JS_DENIED;
    log_error(world, "gets a checkpoint, since NATS has lost the end of its journal; " SYNC_HINT);
    self->streams->stream.conn->failed_at = uv_hrtime();
    return JS_OK;
}

bool journal_store_verify(store *journal, const char *world)
{
    journal_store *self = (journal_store *)journal;
    uint64_t began = uv_hrtime();
    writer_state held = journal_store_writer(journal, world);
    if (!held.epoch || held.checked_at > self->streams->stream.conn->failed_at)
        return true;
    entry_position found[JOURNAL_STREAMS];
    failure unused;
    bool is_short = false;
    for (size_t i = 0; i < JOURNAL_STREAMS; i++) {
        if (entry_try_find_last(&self->streams[i], world, &found[i], &unused) == JS_FAILED)
            return false;
        if (is_before(found[i], held.last[i]))
            is_short = true;
        else
            found[i] = held.last[i];
    }
    js_status loss = is_short ? confirm_loss(self, world, &unused) : JS_DENIED;
    uv_mutex_lock(&self->lock);
    writer_state *now = table_find(&self->writers_by_world, world);
    if (now && loss == JS_DENIED)
        now->checked_at = began;
    if (now && loss == JS_OK && now->written_at == held.written_at) {
        memcpy(now->last, found, sizeof found);
        now->has_lost_entries = true;
    }
    uv_mutex_unlock(&self->lock);
    return loss != JS_FAILED;
}

/// Records are chained only to an entry that the same append expects, and that is thus known to be
/// there. Otherwise the whole history is written, from its checkpoint on.
static js_status try_in_leg(journal_store *self, store_write *asked, writer_state *held)
{
    journal_stream *target = &self->streams[stream_of_segment(held->segment)];
    entry_position *last = &held->last[stream_of_segment(held->segment)];
    arena memory = {0};
    history added = asked->added;
    bool can_chain = !held->has_lost_entries && held->head.segment == held->segment &&
                     held->head.sequence == last->sequence;
    if (!can_chain && added.record_count > 0 && added.checkpoint.size == 0)
        added = asked->recall(asked, &memory);
    bool starts_anew = asked->erases || added.checkpoint.size > 0;
    msg_JournalEntry entry =
        entry_after(starts_anew ? (entry_position){0} : held->head, held->epoch, held->segment);
    entry.erases = asked->erases;
    js_status answer = asked->erases
                           ? JS_OK
                           : entry_fill(target, asked->world, &added, &entry, &memory, &asked->why);
    if (answer == JS_OK)
        answer = entry_append(target, asked->world, entry, last, true, &asked->why);
    if (answer != JS_OK && entry.chunks.count > 0)
        held->has_orphan_chunks[stream_of_segment(held->segment)] = true;
    if (answer == JS_OK)
        held->head = *last;
    if (answer == JS_OK && added.checkpoint.size > 0)
        prune_soon(self, asked->world, &entry, held);
    arena_free(&memory);
    return answer;
}

/// It is denied only if the world has another writer. An entry of the same epoch that is in the way
/// was given up for lost, and the chain passes it by.
static js_status add_in_leg(journal_store *self, store_write *asked, writer_state *held)
{
    entry_position *last = &held->last[stream_of_segment(held->segment)];
    for (;;) {
        entry_position expected = *last;
        js_status answer = try_in_leg(self, asked, held);
        if (answer != JS_DENIED || last->epoch > held->epoch)
            return answer;
        if (!is_before(*last, expected))
            continue;
        answer = confirm_loss(self, asked->world, &asked->why);
        if (answer != JS_OK) {
            *last = expected;
            return answer;
        }
        held->has_lost_entries = true;
    }
}

/// In a full JetStream they would use up the room that deleting makes. Once an empty entry follows
/// them, no write that was given up can land and name them.
static void remove_loose_chunks(journal_store *self, const char *world, writer_state *held)
{
    for (size_t i = 0; i < JOURNAL_STREAMS; i++) {
        entry_position last = held->last[i], fence = last;
        failure unused;
        if (!held->has_orphan_chunks[i] ||
            entry_append(&self->streams[i], world, entry_after(last, held->epoch, last.segment),
                         &fence, false, &unused) != JS_OK)
            continue;
        held->last[i] = fence;
        held->has_orphan_chunks[i] = false;
        entries_remove_chunks(&self->streams[i], world, last.sequence, fence.sequence);
    }
}

/// A checkpoint begins a leg, so that neither volume keeps an old message for long. An erasure
/// waits for the room that the reserve gives up.
static write_outcome add(journal_store *self, store_write *asked, writer_state *held)
{
    uint64_t began = uv_hrtime();
    js_status answer;
    held->segment += asked->added.checkpoint.size > 0;
    do {
        held->segment = journal_choose_segment(self->streams, held->segment);
        answer = add_in_leg(self, asked, held);
    } while ((answer == JS_NO_ANSWER || (answer == JS_FULL && asked->erases)) &&
             jetstream_back_off(&self->streams[stream_of_segment(held->segment)].stream, began));
    if (answer == JS_FULL)
        remove_loose_chunks(self, asked->world, held);
    held->written_at = uv_hrtime();
    held->has_lost_entries = false; // the write after one that failed is a checkpoint
    if (answer != JS_DENIED)
        return answer == JS_OK ? WRITE_DURABLE : WRITE_FAILED;
    fail(&asked->why, FAILURE_UNAVAILABLE, "another node has taken the world over");
    return WRITE_FENCED;
}

/// No later checkpoint will remove what this misses, so it makes sure.
static bool remove_all(journal_store *self, journal_stream *target, const char *world,
                       uint64_t last)
{
    failure unused;
    entry_position left = {.sequence = last};
    for (int i = 0; i < ERASING_ATTEMPTS && left.sequence > 0 && left.sequence == last; i++) {
        uv_sleep((unsigned)i);
        entries_prune(target, world, last + 1, last + 1, &self->is_closing);
        if (entry_find_last(target, world, &left, &unused) == JS_FAILED)
            return false;
    }
    return left.sequence == 0;
}

/// The erasure goes last, or an older leg would pass for the history.
void journal_store_purge(store *journal, const char *world, uint64_t epoch)
{
    journal_store *self = (journal_store *)journal;
    failure unused;
    entry_position last[JOURNAL_STREAMS];
    if (!find_each_last(self, world, last, &unused) || last[0].epoch != epoch ||
        last[1].epoch != epoch)
        return;
    size_t newer = stream_of_segment(head_of(last).segment), older = stream_of_segment(newer + 1);
    if (remove_all(self, &self->streams[older], world, last[older].sequence))
        remove_all(self, &self->streams[newer], world, last[newer].sequence);
    reserve_note_removal(&self->room);
}

typedef struct group {
    journal_store *self;
    store_write *writes;
} group;

static void write_one(void *context, size_t index)
{
    const group *all = context;
    store_write *asked = &all->writes[index];
    writer_state held = journal_store_writer(&all->self->base, asked->world);
    if (asked->leaves || !held.epoch) {
        fail(&asked->why, FAILURE_UNAVAILABLE, "the world has moved to another node");
        asked->outcome = WRITE_FENCED;
    } else {
        asked->outcome = add(all->self, asked, &held);
    }
    bool is_over =
        asked->outcome == WRITE_FENCED || (asked->erases && asked->outcome == WRITE_DURABLE);
    set_tenure(all->self, asked->world, is_over ? (writer_state){0} : held);
}

static void write_all(store *base, store_write *writes, size_t count)
{
    journal_store *self = (journal_store *)base;
    thread_pool_for_each(self->writers, count, write_one, &(group){self, writes});
}

bool journal_store_write(store *journal, store_write written, failure *why)
{
    write_all(journal, &written, 1);
    if (written.outcome != WRITE_DURABLE)
        *why = written.why;
    return written.outcome == WRITE_DURABLE;
}

static bool read_world(store *base, const char *world, history *whole, arena *memory, failure *why)
{
    journal_store *self = (journal_store *)base;
    writer_state held = journal_store_writer(base, world);
    if (!held.epoch && !find_each_last(self, world, held.last, why))
        return false;
    return entries_read(self->streams, held.epoch ? held.head : head_of(held.last), whole, memory,
                        why);
}

static void close_store(store *base)
{
    journal_store *self = (journal_store *)base;
    self->is_closing = true;
    thread_pool_free(self->writers);
    thread_pool_free(self->pruners);
    reserve_close(&self->room);
    journal_streams_close(self->streams);
    table_free(&self->writers_by_world);
    uv_mutex_destroy(&self->lock);
    free(self);
}

store *journal_store_open(stream_options place, assignments *owners, node_id writer, failure *why)
{
    static const store_type type = {.read = read_world, .write = write_all, .close = close_store};
    journal_store *self = allocate(sizeof *self);
    self->base.type = &type;
    self->owners = owners;
    self->writer = writer;
    self->writers = thread_pool_create(WRITERS);
    self->pruners = thread_pool_create(PRUNERS);
    uv_mutex_init(&self->lock);
    if (journal_streams_open(self->streams, &self->room, place, why) &&
        reserve_open(&self->room, place.conn, self->streams->stream.replicas, why))
        return &self->base;
    close_store(&self->base);
    return NULL;
}

bool journal_store_has_space(store *journal, failure *why)
{
    return reserve_check(&((journal_store *)journal)->room, why);
}

journal_stream *journal_store_streams(store *journal)
{
    return ((journal_store *)journal)->streams;
}
