#include "nats/journal_store.h"

#include <stdlib.h>

#include "base/duration.h"
#include "base/log.h"
#include "base/map.h"
#include "base/thread.h"

/// Pruning is much of what a hand-over asks of NATS, so it waits until the clients are back.
#define PRUNING_DELAY (3 * SECOND)
/// How long a stream is avoided after a timeout, which is about as long as an election takes.
#define AVOID_TIME (10 * SECOND)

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
    reserve spare;
    owner_check *check_owner;
    void *context;
    thread_pool *writers, *pruners;
    atomic_bool is_closing;
    uv_mutex_t lock;
    map writer_states;
} journal_store;

writer_state journal_store_writer(store *journal, const char *world)
{
    journal_store *self = (journal_store *)journal;
    uv_mutex_lock(&self->lock);
    const writer_state *found = map_find(&self->writer_states, span_of(world));
    writer_state copy = found ? *found : (writer_state){0};
    uv_mutex_unlock(&self->lock);
    return copy;
}

static void set_writer_state(journal_store *self, const char *world, writer_state writer)
{
    uv_mutex_lock(&self->lock);
    if (writer.epoch)
        *(writer_state *)map_ensure(&self->writer_states, span_of(world), sizeof writer) = writer;
    else
        map_remove(&self->writer_states, map_find(&self->writer_states, span_of(world)));
    uv_mutex_unlock(&self->lock);
}

/// Of each stream's last entry, the one at which the history ends.
static entry_position head_of(const entry_position *last)
{
    return last[last[1].segment > last[0].segment];
}

static bool find_each_last(journal_store *self, const char *world, entry_position *last,
                           failure *why)
{
    return entry_find_last(&self->streams[0], world, false, &last[0], why) != JS_FAILED &&
           entry_find_last(&self->streams[1], world, false, &last[1], why) != JS_FAILED;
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
    js_status status;
    failure why;
} fencing;

/// The writer that is to be fenced off may get in between, again and again.
static js_status append_fence(fencing *job)
{
    entry_position *last = job->last;
    js_status status = entry_find_last(job->target, job->world, false, last, &job->why);
    for (int i = 0; status != JS_FAILED && i < FENCING_ATTEMPTS; i++) {
        if (last->epoch > job->epoch) {
            fail(&job->why, FAILURE_UNAVAILABLE, "another node has taken the world over");
            return JS_DENIED;
        }
        msg_JournalEntry fence = entry_after(*last, job->epoch, last->segment);
        status = entry_append(job->target, job->world, fence, last, false, &job->why);
        if (status == JS_OK)
            return status;
    }
    if (status != JS_FAILED)
        fail(&job->why, FAILURE_UNAVAILABLE, "the world's last owner does not stop writing");
    return JS_FAILED;
}

static void fence_one(void *context, size_t index)
{
    fencing *job = (fencing *)context + index;
    job->status = append_fence(job);
}

js_status journal_store_fence(store *journal, const char *world, uint64_t epoch, failure *why)
{
    journal_store *self = (journal_store *)journal;
    writer_state writer = {epoch, .written_at = uv_hrtime(), .checked_at = uv_hrtime()};
    fencing jobs[JOURNAL_STREAMS];
    for (size_t i = 0; i < JOURNAL_STREAMS; i++)
        jobs[i] = (fencing){&self->streams[i], world, epoch, .last = &writer.last[i]};
    thread_pool_for_each(self->writers, JOURNAL_STREAMS, fence_one, jobs);
    const fencing *worst = &jobs[jobs[0].status == JS_OK];
    if (worst->status != JS_OK)
        *why = worst->why;
    writer.head = head_of(writer.last);
    writer.segment = writer.head.segment;
    set_writer_state(self, world, worst->status == JS_OK ? writer : (writer_state){0});
    return worst->status;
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
        reserve_note_removal(&self->spare);
    free(job);
}

/// Each stream keeps its last entry, which the next one expects. What is missed goes after the next
/// checkpoint, whoever writes that.
static void prune_soon(journal_store *self, const char *world, const msg_JournalEntry *checkpoint,
                       const writer_state *writer)
{
    pruning *job = allocate(sizeof *job + strlen(world) + 1);
    job->self = self;
    job->due = uv_hrtime() + PRUNING_DELAY;
    for (size_t i = 0; i < JOURNAL_STREAMS; i++) {
        job->first_entry[i] = writer->last[i];
        job->first_chunk[i] = writer->last[i].sequence;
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

/// Entries are also gone if a successor has erased the world, so its assignment decides. It is
/// denied if the world is another's.
static js_status confirm_loss(journal_store *self, const char *world, failure *why)
{
    js_status ownership = self->check_owner(self->context, world, why);
    if (ownership != JS_OK)
        return ownership;
    log_error(world, "gets a checkpoint, since NATS has lost the end of its journal; " SYNC_HINT);
    self->streams->stream.conn->failed_at = uv_hrtime();
    return JS_OK;
}

bool journal_store_verify(store *journal, const char *world)
{
    journal_store *self = (journal_store *)journal;
    uint64_t began = uv_hrtime();
    writer_state writer = journal_store_writer(journal, world);
    if (!writer.epoch || writer.checked_at > self->streams->stream.conn->failed_at)
        return true;
    entry_position found[JOURNAL_STREAMS];
    failure unused;
    bool is_short = false;
    for (size_t i = 0; i < JOURNAL_STREAMS; i++) {
        if (entry_find_last(&self->streams[i], world, true, &found[i], &unused) == JS_FAILED)
            return false;
        if (is_before(found[i], writer.last[i]))
            is_short = true;
        else
            found[i] = writer.last[i];
    }
    js_status loss = is_short ? confirm_loss(self, world, &unused) : JS_DENIED;
    uv_mutex_lock(&self->lock);
    writer_state *now = map_find(&self->writer_states, span_of(world));
    if (now && loss == JS_DENIED)
        now->checked_at = began;
    if (now && loss == JS_OK && now->written_at == writer.written_at) {
        memcpy(now->last, found, sizeof found);
        now->has_lost_entries = true;
    }
    uv_mutex_unlock(&self->lock);
    return loss != JS_FAILED;
}

/// Records are chained only to an entry that the same append expects, and that is thus known to be
/// there. Otherwise the whole history is written, from its checkpoint on.
static js_status try_append(journal_store *self, store_write *write, writer_state *writer)
{
    journal_stream *target = &self->streams[stream_of_segment(writer->segment)];
    entry_position *last = &writer->last[stream_of_segment(writer->segment)];
    arena memory = {0};
    history added = write->added;
    bool can_chain = !writer->has_lost_entries && writer->head.segment == writer->segment &&
                     writer->head.sequence == last->sequence;
    if (!can_chain && added.record_count > 0 && added.checkpoint.size == 0)
        added = write->recall(write, &memory);
    bool starts_chain = write->erases || added.checkpoint.size > 0;
    msg_JournalEntry entry = entry_after(starts_chain ? (entry_position){0} : writer->head,
                                         writer->epoch, writer->segment);
    entry.erases = write->erases;
    js_status status = write->erases
                           ? JS_OK
                           : entry_fill(target, write->world, &added, &entry, &memory, &write->why);
    if (status == JS_OK)
        status = entry_append(target, write->world, entry, last, true, &write->why);
    if (status != JS_OK && entry.chunks.count > 0)
        writer->has_orphan_chunks[stream_of_segment(writer->segment)] = true;
    if (status == JS_OK)
        writer->head = *last;
    if (status == JS_OK && added.checkpoint.size > 0)
        prune_soon(self, write->world, &entry, writer);
    arena_free(&memory);
    return status;
}

/// It is denied only if the world has another writer. An entry of the same epoch that is in the way
/// was given up for lost, and the chain passes it by.
static js_status append_in_segment(journal_store *self, store_write *write, writer_state *writer)
{
    entry_position *last = &writer->last[stream_of_segment(writer->segment)];
    for (;;) {
        entry_position expected = *last;
        js_status status = try_append(self, write, writer);
        if (status != JS_DENIED || last->epoch > writer->epoch)
            return status;
        if (!is_before(*last, expected))
            continue;
        status = confirm_loss(self, write->world, &write->why);
        if (status != JS_OK) {
            *last = expected;
            return status;
        }
        writer->has_lost_entries = true;
    }
}

/// In a full JetStream they would use up the space that deleting makes. Once an empty entry follows
/// them, no write that was given up can land and name them.
static void remove_orphan_chunks(journal_store *self, const char *world, writer_state *writer)
{
    for (size_t i = 0; i < JOURNAL_STREAMS; i++) {
        entry_position last = writer->last[i], fence = last;
        failure unused;
        if (!writer->has_orphan_chunks[i] ||
            entry_append(&self->streams[i], world, entry_after(last, writer->epoch, last.segment),
                         &fence, false, &unused) != JS_OK)
            continue;
        writer->last[i] = fence;
        writer->has_orphan_chunks[i] = false;
        entries_remove_chunks(&self->streams[i], world, last.sequence, fence.sequence);
    }
}

/// `wanted`, or the segment after it if that one's stream is likelier to answer.
static uint64_t choose_segment(const journal_store *self, uint64_t wanted)
{
    uint64_t timeout = self->streams[stream_of_segment(wanted)].stream.last_timeout;
    uint64_t others = self->streams[stream_of_segment(wanted + 1)].stream.last_timeout;
    return wanted + (timeout > others && uv_hrtime() < timeout + AVOID_TIME);
}

/// A checkpoint begins a segment, so that neither stream keeps an old message for long. An erasure
/// waits for the space that the reserve gives up.
static write_outcome add(journal_store *self, store_write *write, writer_state *writer)
{
    uint64_t began = uv_hrtime();
    js_status status;
    writer->segment += write->added.checkpoint.size > 0;
    do {
        writer->segment = choose_segment(self, writer->segment);
        status = append_in_segment(self, write, writer);
    } while ((status == JS_NO_ANSWER || (status == JS_FULL && write->erases)) &&
             jetstream_back_off(&self->streams[stream_of_segment(writer->segment)].stream, began));
    if (status == JS_FULL)
        remove_orphan_chunks(self, write->world, writer);
    writer->written_at = uv_hrtime();
    writer->has_lost_entries = false; // the write after one that failed is a checkpoint
    if (status != JS_DENIED)
        return status == JS_OK ? WRITE_DURABLE : WRITE_FAILED;
    fail(&write->why, FAILURE_UNAVAILABLE, "another node has taken the world over");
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
        if (entry_find_last(target, world, false, &left, &unused) == JS_FAILED)
            return false;
    }
    return left.sequence == 0;
}

/// The erasure goes last, or an older segment would pass for the history.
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
    reserve_note_removal(&self->spare);
}

typedef struct write_group {
    journal_store *self;
    store_write *writes;
} write_group;

static void write_one(void *context, size_t index)
{
    const write_group *all = context;
    store_write *write = &all->writes[index];
    writer_state writer = journal_store_writer(&all->self->base, write->world);
    if (write->leaves || !writer.epoch) {
        fail(&write->why, FAILURE_UNAVAILABLE, "the world has moved to another node");
        write->outcome = WRITE_FENCED;
    } else {
        write->outcome = add(all->self, write, &writer);
    }
    bool is_over =
        write->outcome == WRITE_FENCED || (write->erases && write->outcome == WRITE_DURABLE);
    set_writer_state(all->self, write->world, is_over ? (writer_state){0} : writer);
}

static void write_all(store *base, store_write *writes, size_t count)
{
    journal_store *self = (journal_store *)base;
    thread_pool_for_each(self->writers, count, write_one, &(write_group){self, writes});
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
    writer_state writer = journal_store_writer(base, world);
    if (!writer.epoch && !find_each_last(self, world, writer.last, why))
        return false;
    return entries_read(self->streams, writer.epoch ? writer.head : head_of(writer.last), whole,
                        memory, why);
}

static void close_store(store *base)
{
    journal_store *self = (journal_store *)base;
    self->is_closing = true;
    thread_pool_free(self->writers);
    thread_pool_free(self->pruners);
    reserve_close(&self->spare);
    for (size_t i = 0; i < JOURNAL_STREAMS; i++)
        jetstream_close(&self->streams[i].stream);
    map_free(&self->writer_states);
    uv_mutex_destroy(&self->lock);
    free(self);
}

static bool open_stream(journal_store *self, size_t index, const char *topic,
                        stream_options options, failure *why)
{
    subject name = subject_of("%s_%s", options.conn->prefix, topic);
    subject subjects = nats_subject(options.conn, subject_of("%s.>", topic).text);
    jsStreamConfig config =
        jetstream_config(name.text, (const char *[]){subjects.text}, options.replicas);
    config.Discard = js_DiscardNew;
    config.AllowDirect = true;
    self->streams[index] = (journal_stream){.topic = topic, .spare = &self->spare};
    return jetstream_open(&self->streams[index].stream, options, config, why);
}

store *journal_store_open(stream_options options, owner_check *check_owner, void *context,
                          failure *why)
{
    static const store_type type = {.read = read_world, .write = write_all, .close = close_store};
    journal_store *self = allocate(sizeof *self);
    self->base.type = &type;
    self->check_owner = check_owner;
    self->context = context;
    self->writers = thread_pool_create(WRITERS);
    self->pruners = thread_pool_create(PRUNERS);
    uv_mutex_init(&self->lock);
    bool ok = open_stream(self, 0, "journal", options, why);
    options.replicas = journal_store_replicas(&self->base);
    if (ok && open_stream(self, 1, "journal2", options, why) &&
        reserve_open(&self->spare, options.conn, options.replicas, why))
        return &self->base;
    close_store(&self->base);
    return NULL;
}

bool journal_store_has_space(store *journal, failure *why)
{
    return reserve_check(&((journal_store *)journal)->spare, why);
}

uint32_t journal_store_replicas(store *journal)
{
    return ((journal_store *)journal)->streams[0].stream.replicas;
}

void journal_store_separate_leaders(store *journal)
{
    journal_stream *streams = ((journal_store *)journal)->streams;
    if (journal_store_replicas(journal) < 2)
        return;
    leader_info first = jetstream_leader(&streams[0].stream);
    leader_info second = jetstream_leader(&streams[1].stream);
    if (second.has_current_replica && strcmp(first.server.text, second.server.text) == 0)
        jetstream_step_down(&streams[1].stream);
}
