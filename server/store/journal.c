#include "store/journal.h"

#include <stdlib.h>
#include <sys/queue.h>
#include <uv.h>

#include "base/log.h"

/// How long an idle record may wait.
#define IDLE_RECORD_DELAY SECOND

enum {
    MAX_BACKLOG = 256 << 20, ///< bytes that wait to be written, past which changes are refused
};

typedef struct entry {
    STAILQ_ENTRY(entry) link;
    uint64_t number;
    entry_kind kind;
    buffer bytes;
    wait_group *saved; ///< or NULL
} entry;

STAILQ_HEAD(entries, entry);

struct journal {
    journal_writer *writer;
    _Atomic journal_state state;
    _Atomic uint64_t durable;
    atomic_bool has_started, has_moved;
    // The rest is under the writer's lock.
    STAILQ_ENTRY(journal) link;
    bool is_queued; ///< or is being written
    bool is_failing;
    task *reader; ///< NULL once it is closed
    wait_group *first_saved;
    uint64_t last;
    struct entries waiting, writing, kept;
    failure error;
    char world[];
};

struct journal_writer {
    store *target;
    metrics *counted;
    void (*on_ended)(void *context);
    void *context;
    uv_thread_t thread;
    atomic_size_t backlog;
    uv_mutex_t lock;
    uv_cond_t changed;
    STAILQ_HEAD(, journal) queue;
    uint64_t due; ///< when to write those in the queue
    bool stopping;
    size_t failing; ///< journals
    failure error;
};

/// What a write means for a wait group, which is stretch outside the lock.
typedef struct completion {
    wait_group *saved;
    const failure *refusal;
} completion;

/// What the writer writes at once.
typedef struct group {
    STAILQ_HEAD(, journal) journals; ///< in the order of the writes
    LIST(store_write) writes;
    LIST(completion) completions;
    bool ends_some;
    arena memory;
} group;

static bool is_checkpoint(const entry *each)
{
    return each->kind == ENTRY_CHECKPOINT || each->kind == ENTRY_RESYNC;
}

static bool is_final(entry_kind kind)
{
    return kind == ENTRY_DELETE || kind == ENTRY_HANDOFF;
}

static entry *take_first(struct entries *queue)
{
    entry *first = STAILQ_FIRST(queue);
    if (first)
        STAILQ_REMOVE_HEAD(queue, link);
    return first;
}

static void free_entries(struct entries *queue)
{
    for (entry *freed; (freed = take_first(queue));) {
        buffer_free(&freed->bytes);
        free(freed);
    }
}

/// From the last checkpoint on, if there is one.
static history history_of(const struct entries *queue, arena *memory)
{
    history stretch = {.first = STAILQ_FIRST(queue)->number};
    LIST(span) records = {0};
    for (const entry *each = STAILQ_FIRST(queue); each; each = STAILQ_NEXT(each, link)) {
        if (is_checkpoint(each)) {
            stretch = (history){each->number, .checkpoint = buffer_span(&each->bytes)};
            memset(&records, 0, sizeof records);
        } else {
            *LIST_APPEND(records, memory) = buffer_span(&each->bytes);
        }
    }
    stretch.records = records.items;
    stretch.record_count = records.count;
    return stretch;
}

/// Only the writer's thread changes what is kept, and it waits for the store meanwhile.
static history recall_whole(const store_write *write, arena *memory)
{
    history whole = history_of(&((const journal *)write->source)->kept, memory);
    LIST(span) records = {0};
    for (size_t i = 0; i < whole.record_count; i++)
        *LIST_APPEND(records, memory) = whole.records[i];
    for (size_t i = 0; i < write->added.record_count; i++)
        *LIST_APPEND(records, memory) = write->added.records[i];
    return (history){whole.first, whole.checkpoint, records.items, records.count};
}

static void queue_for_write(journal *waiting, uint64_t due)
{
    journal_writer *writer = waiting->writer;
    if (!waiting->is_queued)
        STAILQ_INSERT_TAIL(&writer->queue, waiting, link);
    waiting->is_queued = true;
    if (due < writer->due) {
        writer->due = due;
        uv_cond_signal(&writer->changed);
    }
}

static void gather(group *next, journal *source)
{
    entry_kind last = ENTRY_RECORD;
    for (entry *taken; !is_final(last) && (taken = take_first(&source->waiting));) {
        STAILQ_INSERT_TAIL(&source->writing, taken, link);
        last = taken->kind;
    }
    *LIST_APPEND(next->writes, &next->memory) = (store_write){
        .world = source->world,
        .erases = last == ENTRY_DELETE,
        .leaves = last == ENTRY_HANDOFF,
        .recall = recall_whole,
        .source = source,
        .added = is_final(last) ? (history){0} : history_of(&source->writing, &next->memory)};
}

static void set_failing(journal *changed, bool is_failing)
{
    journal_writer *writer = changed->writer;
    if (is_failing)
        writer->error = changed->error;
    if (changed->is_failing == is_failing)
        return;
    changed->is_failing = is_failing;
    if (is_failing && writer->failing++ == 0)
        log_error(NULL, "%s", writer->error.reason);
    if (!is_failing && --writer->failing == 0 && changed->state == JOURNAL_IN_SYNC)
        log_warning(NULL, "the store works again");
}

static void complete(group *done, journal *source, struct entries *queue, const failure *refusal)
{
    for (entry *each = STAILQ_FIRST(queue); each; each = STAILQ_NEXT(each, link)) {
        source->writer->backlog -= each->bytes.size;
        if (each->saved)
            *LIST_APPEND(done->completions, &done->memory) = (completion){each->saved, refusal};
    }
}

static void keep_written(journal *source)
{
    for (entry *written; (written = take_first(&source->writing));) {
        source->writer->counted->stored_bytes += written->bytes.size;
        if (is_checkpoint(written))
            free_entries(&source->kept);
        STAILQ_INSERT_TAIL(&source->kept, written, link);
        source->durable = written->number;
    }
}

/// Fails all that has not been written.
static void fail_unwritten(group *done, journal *source, journal_state state)
{
    const failure *refusal = arena_copy(&done->memory, &source->error, sizeof(failure));
    STAILQ_CONCAT(&source->writing, &source->waiting);
    complete(done, source, &source->writing, refusal);
    if (source->first_saved)
        *LIST_APPEND(done->completions, &done->memory) = (completion){source->first_saved, refusal};
    source->first_saved = NULL;
    free_entries(&source->writing);
    source->state = state;
    done->ends_some |= state == JOURNAL_ENDED;
}

static void note_success(group *done, journal *source, bool is_erased)
{
    complete(done, source, &source->writing, NULL);
    keep_written(source);
    if (is_erased) {
        fail(&source->error, FAILURE_UNAVAILABLE, "the world was deleted");
        fail_unwritten(done, source, JOURNAL_ENDED);
    } else {
        source->state = JOURNAL_IN_SYNC;
    }
    set_failing(source, false);
}

static void note_failure(group *done, journal *source, const store_write *failed)
{
    fail(&source->error, FAILURE_UNAVAILABLE, "changes cannot be stored: %s", failed->why.reason);
    bool ends = failed->outcome == WRITE_FENCED || source->durable == 0;
    source->has_moved = failed->outcome == WRITE_FENCED;
    if (ends && !failed->leaves)
        log_error(source->world, "is given up, since %s", source->error.reason);
    fail_unwritten(done, source, ends ? JOURNAL_ENDED : JOURNAL_OUT_OF_SYNC);
    set_failing(source, !ends);
}

static void free_journal(journal *freed)
{
    set_failing(freed, false);
    free_entries(&freed->kept);
    free(freed);
}

static void finish_write(group *done, journal *source, const store_write *tried)
{
    if (tried->outcome == WRITE_DURABLE)
        note_success(done, source, tried->erases);
    else
        note_failure(done, source, tried);
    source->has_started = true;
    source->is_queued = false;
    if (source->reader)
        task_wake(source->reader);
    if (!STAILQ_EMPTY(&source->waiting))
        queue_for_write(source, uv_hrtime() + IDLE_RECORD_DELAY);
    else if (!source->reader)
        free_journal(source);
}

static void commit(journal_writer *writer, group *next)
{
    uint64_t start = uv_hrtime();
    writer->target->type->write(writer->target, next->writes.items, next->writes.count);
    histogram_observe(&writer->counted->commit_time, uv_hrtime() - start);
    bool failed = false;
    for (size_t i = 0; i < next->writes.count; i++)
        failed |= next->writes.items[i].outcome != WRITE_DURABLE;
    writer->counted->failed_commits += failed;
}

/// It is called with the lock held, and lets go of it in between.
static void write_group(journal_writer *writer)
{
    group next = {0};
    STAILQ_INIT(&next.journals);
    STAILQ_CONCAT(&next.journals, &writer->queue);
    for (journal *each = STAILQ_FIRST(&next.journals); each; each = STAILQ_NEXT(each, link))
        gather(&next, each);
    writer->due = UINT64_MAX;
    uv_mutex_unlock(&writer->lock);

    commit(writer, &next);

    uv_mutex_lock(&writer->lock);
    for (size_t i = 0; i < next.writes.count; i++) {
        journal *written = STAILQ_FIRST(&next.journals);
        STAILQ_REMOVE_HEAD(&next.journals, link);
        finish_write(&next, written, &next.writes.items[i]);
    }
    uv_mutex_unlock(&writer->lock);

    if (next.ends_some)
        writer->on_ended(writer->context);
    for (size_t i = 0; i < next.completions.count; i++)
        wait_group_done(next.completions.items[i].saved, next.completions.items[i].refusal);
    arena_free(&next.memory);
    uv_mutex_lock(&writer->lock);
}

static void work(void *context)
{
    journal_writer *writer = context;
    uv_mutex_lock(&writer->lock);
    while (!writer->stopping || !STAILQ_EMPTY(&writer->queue)) {
        uint64_t now = uv_hrtime();
        if (STAILQ_EMPTY(&writer->queue)) {
            writer->due = UINT64_MAX;
            uv_cond_wait(&writer->changed, &writer->lock);
        } else if (writer->due > now && !writer->stopping) {
            uv_cond_timedwait(&writer->changed, &writer->lock, writer->due - now);
        } else {
            write_group(writer);
        }
    }
    uv_mutex_unlock(&writer->lock);
}

journal_writer *journal_writer_start(store *target, metrics *counted,
                                     void (*on_ended)(void *context), void *context)
{
    journal_writer *writer = allocate(sizeof *writer);
    *writer = (journal_writer){target, counted, on_ended, context, .due = UINT64_MAX};
    STAILQ_INIT(&writer->queue);
    uv_mutex_init(&writer->lock);
    uv_cond_init(&writer->changed);
    if (uv_thread_create(&writer->thread, work, writer) == 0)
        return writer;
    journal_writer_free(writer);
    return NULL;
}

void journal_writer_stop(journal_writer *writer)
{
    uv_mutex_lock(&writer->lock);
    bool was_running = !writer->stopping;
    writer->stopping = true;
    uv_cond_signal(&writer->changed);
    uv_mutex_unlock(&writer->lock);
    if (was_running)
        uv_thread_join(&writer->thread);
}

void journal_writer_free(journal_writer *writer)
{
    uv_cond_destroy(&writer->changed);
    uv_mutex_destroy(&writer->lock);
    free(writer);
}

static bool check_backlog(const journal_writer *writer, failure *why)
{
    return writer->backlog <= MAX_BACKLOG ||
           fail(why, FAILURE_UNAVAILABLE, "changes cannot be stored: the store is %zu MiB behind",
                writer->backlog >> 20);
}

bool journal_writer_is_healthy(journal_writer *writer, failure *why)
{
    uv_mutex_lock(&writer->lock);
    bool is_healthy = writer->failing == 0;
    if (!is_healthy)
        *why = writer->error;
    uv_mutex_unlock(&writer->lock);
    return is_healthy && check_backlog(writer, why);
}

journal *journal_open(journal_writer *writer, const char *world, uint64_t last, task *reader,
                      wait_group *saved)
{
    journal *opened = allocate(sizeof *opened + strlen(world) + 1);
    *opened = (journal){writer,           JOURNAL_OUT_OF_SYNC,  last,
                        .reader = reader, .first_saved = saved, .last = last};
    memcpy(opened->world, world, strlen(world) + 1);
    STAILQ_INIT(&opened->waiting);
    STAILQ_INIT(&opened->writing);
    STAILQ_INIT(&opened->kept);
    fail(&opened->error, FAILURE_UNAVAILABLE, "the world has not been stored yet");
    wait_group_add(saved);
    return opened;
}

void journal_close(journal *closed)
{
    journal_writer *writer = closed->writer;
    uv_mutex_lock(&writer->lock);
    closed->reader = NULL;
    if (!closed->is_queued)
        free_journal(closed);
    uv_mutex_unlock(&writer->lock);
}

static bool takes(const journal *target, entry_kind kind)
{
    return target->state == JOURNAL_OUT_OF_SYNC ? kind == ENTRY_RESYNC || is_final(kind)
                                                : target->state != JOURNAL_ENDED;
}

static void enqueue(journal *target, entry added)
{
    if (added.kind == ENTRY_RESYNC) {
        target->state = JOURNAL_SYNCING;
        added.saved = target->first_saved;
        target->first_saved = NULL;
    }
    entry *copy = memcpy(allocate(sizeof added), &added, sizeof added);
    STAILQ_INSERT_TAIL(&target->waiting, copy, link);
    target->writer->backlog += added.bytes.size;
    queue_for_write(target, added.kind == ENTRY_IDLE_RECORD ? uv_hrtime() + IDLE_RECORD_DELAY : 0);
}

uint64_t journal_append(journal *target, entry_kind kind, buffer bytes, wait_group *saved)
{
    bytes = (buffer){reallocate(bytes.data, bytes.size), bytes.size, bytes.size};
    if (saved)
        wait_group_add(saved);
    uv_mutex_lock(&target->writer->lock);
    uint64_t number = ++target->last;
    bool is_taken = takes(target, kind);
    if (is_taken)
        enqueue(target, (entry){.number = number, .kind = kind, .bytes = bytes, .saved = saved});
    uv_mutex_unlock(&target->writer->lock);
    if (is_taken)
        return number;
    buffer_free(&bytes);
    failure why = journal_error(target);
    if (saved)
        wait_group_done(saved, &why);
    return number;
}

journal_status journal_get_status(const journal *self)
{
    journal_state state = self->state; // first: `durable` stands still once it is out of sync
    return (journal_status){state, self->durable};
}

bool journal_is_starting(const journal *self)
{
    return !self->has_started;
}

bool journal_has_moved(const journal *self)
{
    return self->has_moved;
}

bool journal_is_open(journal *self, failure *why)
{
    if (self->state == JOURNAL_IN_SYNC)
        return check_backlog(self->writer, why);
    *why = journal_error(self);
    return false;
}

failure journal_error(journal *self)
{
    uv_mutex_lock(&self->writer->lock);
    failure error = self->error;
    uv_mutex_unlock(&self->writer->lock);
    return error;
}

history journal_durable_history(journal *self, arena *memory)
{
    uv_mutex_lock(&self->writer->lock);
    history kept = history_of(&self->kept, memory);
    uv_mutex_unlock(&self->writer->lock);
    return kept;
}
