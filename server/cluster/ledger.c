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
    FENCING_ATTEMPTS = 100,
};

typedef struct jet_store {
    store base;
    stream stream;
    crew *writers;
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
        answer = entry_append(&self->stream, world, fence, false, &last, why);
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
    held.has_chunks = answer == STREAM_DONE && entry_may_have_chunks(&self->stream, world);
    set_tenure(self, world, answer == STREAM_DONE ? held : (tenure){0});
    return answer;
}

/// An entry of the same epoch that is in the way is one that was given up for lost. What starts
/// the world afresh can follow it.
static write_outcome append(jet_store *self, const char *world, tenure *held,
                            msg_JournalEntry entry, bool starts_afresh, failure *why)
{
    entry_mark last = {held->last, held->epoch};
    stream_answer answer = entry_append(&self->stream, world, entry, starts_afresh, &last, why);
    if (answer == STREAM_DENIED && last.epoch == held->epoch && starts_afresh)
        answer = entry_append(&self->stream, world, entry, true, &last, why);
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

static write_outcome add(jet_store *self, store_write *asked, tenure *held)
{
    arena memory = {0};
    msg_JournalEntry entry = {.epoch = held->epoch};
    bool is_checkpoint = asked->added.checkpoint.size > 0;
    bool is_filled =
        entry_fill(&self->stream, asked->world, &asked->added, &entry, &memory, &asked->why);
    write_outcome outcome =
        is_filled ? append(self, asked->world, held, entry, is_checkpoint, &asked->why)
                  : WRITE_FAILED;
    bool has_own = entry.chunks.count > 0;
    if (outcome == WRITE_DURABLE && is_checkpoint && held->has_chunks)
        held->has_chunks = !entry_prune_chunks(
            &self->stream, asked->world, has_own ? entry.chunks.items[0].sequence : held->last);
    held->has_chunks |= has_own || !is_filled;
    held->written_at = uv_hrtime();
    arena_free(&memory);
    return outcome;
}

static write_outcome erase(jet_store *self, store_write *asked, tenure *held)
{
    msg_JournalEntry entry = {.epoch = held->epoch, .erases = true};
    write_outcome outcome = append(self, asked->world, held, entry, true, &asked->why);
    if (outcome != WRITE_DURABLE)
        return outcome;
    if (held->has_chunks)
        entry_prune_chunks(&self->stream, asked->world, held->last);
    entry_prune(&self->stream, asked->world, held->last + 1);
    *held = (tenure){0};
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
    crew_free(self->writers);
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
    plan.config.AllowRollup = plan.config.AllowDirect = true;
    if (stream_open(&self->stream, place.carrier, plan, why))
        return &self->base;
    close_store(&self->base);
    return NULL;
}

uint32_t ledger_replicas(const store *ledger)
{
    return ((const jet_store *)ledger)->stream.replicas;
}
