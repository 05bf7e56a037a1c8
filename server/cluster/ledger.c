#include "cluster/ledger.h"

#include <stdlib.h>

#include "base/duration.h"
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
    tenure held = {epoch, .written_at = uv_hrtime()};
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
    uint64_t first_entry[VOLUME_COUNT], first_chunk[VOLUME_COUNT];
    char world[];
} pruning;

/// A world that has left is pruned by its next writer.
static void prune(void *context)
{
    pruning *job = context;
    jet_store *self = job->self;
    while (uv_hrtime() < job->due && !self->is_closing)
        uv_sleep(PAUSE_MS);
    for (size_t i = 0; i < VOLUME_COUNT && ledger_tenure(&self->base, job->world).epoch; i++)
        entries_prune(&self->volumes[i], job->world, job->first_entry[i], job->first_chunk[i],
                      &self->is_closing);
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
    for (size_t i = 0; i < VOLUME_COUNT; i++)
        job->first_entry[i] = job->first_chunk[i] = held->last[i].sequence;
    if (checkpoint->chunks.count > 0)
        job->first_chunk[volume_of(checkpoint->leg)] = checkpoint->chunks.items[0].sequence;
    memcpy(job->world, world, strlen(world) + 1);
    if (!crew_submit(self->pruners, prune, job))
        free(job);
}

/// An entry of the same epoch that is in the way was given up for lost, and the chain passes it by.
static stream_answer append(volume *target, store_write *asked, msg_JournalEntry entry,
                            entry_mark *last)
{
    stream_answer answer;
    do
        answer = entry_append(target, asked->world, entry, last, true, &asked->why);
    while (answer == STREAM_DENIED && last->epoch == entry.epoch);
    return answer;
}

static stream_answer try_in_leg(jet_store *self, store_write *asked, tenure *held)
{
    volume *target = &self->volumes[volume_of(held->leg)];
    entry_mark *last = &held->last[volume_of(held->leg)];
    arena memory = {0};
    msg_JournalEntry entry = entry_after(held->head, held->epoch, held->leg);
    entry.erases = asked->erases;
    stream_answer answer = asked->erases ? STREAM_DONE
                                         : entry_fill(target, asked->world, &asked->added, &entry,
                                                      &memory, &asked->why);
    if (answer == STREAM_DONE)
        answer = append(target, asked, entry, last);
    if (answer == STREAM_DONE)
        held->head = *last;
    if (answer == STREAM_DONE && asked->added.checkpoint.size > 0)
        prune_soon(self, asked->world, &entry, held);
    arena_free(&memory);
    return answer;
}

/// A checkpoint begins a leg, so that neither volume keeps an old message for long.
static write_outcome add(jet_store *self, store_write *asked, tenure *held)
{
    uint64_t began = uv_hrtime();
    stream_answer answer;
    held->leg += asked->added.checkpoint.size > 0;
    do {
        held->leg = volumes_choose_leg(self->volumes, held->leg);
        answer = try_in_leg(self, asked, held);
    } while (answer == STREAM_SILENT &&
             stream_bear_silence(&self->volumes[volume_of(held->leg)].stream, began));
    held->written_at = uv_hrtime();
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
    volumes_close(self->volumes);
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
    if (volumes_open(self->volumes, place, why))
        return &self->base;
    close_store(&self->base);
    return NULL;
}

volume *ledger_volumes(store *ledger)
{
    return ((jet_store *)ledger)->volumes;
}
