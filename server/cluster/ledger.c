#include "cluster/ledger.h"

#include <stdlib.h>

#include "base/duration.h"
#include "cluster/crew.h"
#include "cluster/entries.h"
#include "cluster/table.h"

/// Far longer than a message takes from a stream's leader into the stream.
#define DUPLICATE_WINDOW (30 * SECOND)

enum {
    WRITERS = 32,
    PRUNERS = 8,
    ERASING_ATTEMPTS = 20,
    FENCING_ATTEMPTS = 100,
};

typedef struct jet_store {
    store base;
    stream stream;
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

/// The writer that is to be fenced off may get in between, again and again.
static stream_answer append_fence(jet_store *self, const char *world, tenure *held, failure *why)
{
    entry_mark last;
    stream_answer answer = entry_find_last(&self->stream, world, &last, why);
    for (int i = 0; answer != STREAM_FAILED && i < FENCING_ATTEMPTS; i++) {
        if (last.epoch > held->epoch) {
            fail(why, FAILURE_UNAVAILABLE, "another node has taken the world over");
            return STREAM_DENIED;
        }
        msg_JournalEntry fence = {.epoch = held->epoch};
        answer = entry_append(&self->stream, world, fence, &last, why);
        if (answer == STREAM_DONE) {
            held->last = last.sequence;
            return answer;
        }
    }
    if (answer != STREAM_FAILED)
        fail(why, FAILURE_UNAVAILABLE, "the world's last owner does not stop writing");
    return STREAM_FAILED;
}

stream_answer ledger_fence(store *ledger, const char *world, uint64_t epoch, failure *why)
{
    jet_store *self = (jet_store *)ledger;
    tenure held = {epoch, .written_at = uv_hrtime()};
    stream_answer answer = append_fence(self, world, &held, why);
    set_tenure(self, world, answer == STREAM_DONE ? held : (tenure){0});
    return answer;
}

/// An entry of the same epoch that is in the way is one that was given up for lost. What starts
/// the world afresh can follow it.
static write_outcome append(jet_store *self, const char *world, tenure *held,
                            msg_JournalEntry entry, bool starts_afresh, failure *why)
{
    entry_mark last = {held->last, held->epoch};
    stream_answer answer = entry_append(&self->stream, world, entry, &last, why);
    if (answer == STREAM_DENIED && last.epoch == held->epoch && starts_afresh)
        answer = entry_append(&self->stream, world, entry, &last, why);
    if (answer == STREAM_FAILED)
        return WRITE_FAILED;
    held->last = last.sequence;
    if (answer == STREAM_DONE)
        return WRITE_DURABLE;
    bool is_fenced = last.epoch != held->epoch;
    fail(why, FAILURE_UNAVAILABLE, "%s",
         is_fenced ? "another node has taken the world over" : "an earlier write came late");
    return is_fenced ? WRITE_FENCED : WRITE_FAILED;
}

typedef struct pruning {
    jet_store *self;
    uint64_t first_entry, first_chunk;
    char world[];
} pruning;

static void prune(void *context)
{
    pruning *job = context;
    entries_prune(&job->self->stream, job->world, job->first_entry, job->first_chunk,
                  &job->self->is_closing);
    free(job);
}

/// What is missed goes after the next checkpoint, whoever writes that.
static void prune_soon(jet_store *self, const char *world, const msg_JournalEntry *checkpoint,
                       uint64_t sequence)
{
    pruning *job = allocate(sizeof *job + strlen(world) + 1);
    job->self = self;
    job->first_entry = sequence;
    job->first_chunk = checkpoint->chunks.count ? checkpoint->chunks.items[0].sequence : sequence;
    memcpy(job->world, world, strlen(world) + 1);
    if (!crew_submit(self->pruners, prune, job))
        free(job);
}

static write_outcome add(jet_store *self, store_write *asked, tenure *held)
{
    arena memory = {0};
    msg_JournalEntry entry = {.epoch = held->epoch};
    bool is_checkpoint = asked->added.checkpoint.size > 0;
    write_outcome outcome = WRITE_FAILED;
    if (entry_fill(&self->stream, asked->world, &asked->added, &entry, &memory, &asked->why))
        outcome = append(self, asked->world, held, entry, is_checkpoint, &asked->why);
    if (outcome == WRITE_DURABLE && is_checkpoint)
        prune_soon(self, asked->world, &entry, held->last);
    held->written_at = uv_hrtime();
    arena_free(&memory);
    return outcome;
}

/// No later checkpoint will remove what this misses, so it makes sure.
static void remove_all(jet_store *self, const char *world, uint64_t last)
{
    failure unused;
    entry_mark left = {.sequence = last};
    for (int i = 0; i < ERASING_ATTEMPTS && left.sequence == last; i++) {
        uv_sleep((unsigned)i);
        entries_prune(&self->stream, world, last + 1, last, &self->is_closing);
        entry_find_last(&self->stream, world, &left, &unused);
    }
}

static write_outcome erase(jet_store *self, store_write *asked, tenure *held)
{
    msg_JournalEntry entry = {.epoch = held->epoch, .erases = true};
    write_outcome outcome = append(self, asked->world, held, entry, true, &asked->why);
    if (outcome == WRITE_DURABLE) {
        remove_all(self, asked->world, held->last);
        *held = (tenure){0};
    }
    return outcome;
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
        asked->outcome = (asked->erases ? erase : add)(all->self, asked, &held);
    }
    set_tenure(all->self, asked->world, asked->outcome == WRITE_FENCED ? (tenure){0} : held);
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
    entry_mark last = {.sequence = ledger_tenure(base, world).last};
    return (last.sequence || entry_find_last(&self->stream, world, &last, why) != STREAM_FAILED) &&
           entries_read(&self->stream, last.sequence, whole, memory, why);
}

static void close_store(store *base)
{
    jet_store *self = (jet_store *)base;
    self->is_closing = true;
    crew_free(self->writers);
    crew_free(self->pruners);
    stream_close(&self->stream);
    table_free(&self->tenures);
    uv_mutex_destroy(&self->lock);
    free(self);
}

store *ledger_open(premises place, failure *why)
{
    static const store_type type = {.read = read_world, .write = write_all, .close = close_store};
    jet_store *self = allocate(sizeof *self);
    self->base.type = &type;
    self->writers = crew_create(WRITERS);
    self->pruners = crew_create(PRUNERS);
    uv_mutex_init(&self->lock);
    subject name = subject_of("%s_journal", place.carrier->prefix);
    subject subjects = bus_subject(place.carrier, "journal.>");
    stream_plan plan = {.may_create = place.may_create};
    jsStreamConfig_Init(&plan.config);
    plan.config.Name = name.text;
    plan.config.Subjects = (const char *[]){subjects.text};
    plan.config.SubjectsLen = 1;
    plan.config.Replicas = place.replicas;
    plan.config.Discard = js_DiscardNew;
    plan.config.Duplicates = DUPLICATE_WINDOW;
    plan.config.AllowDirect = true;
    if (stream_open(&self->stream, place.carrier, plan, why))
        return &self->base;
    close_store(&self->base);
    return NULL;
}

uint32_t ledger_replicas(const store *ledger)
{
    return ((const jet_store *)ledger)->stream.replicas;
}
