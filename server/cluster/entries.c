#include "cluster/entries.h"

#include <inttypes.h>
#include <xxhash.h>

enum {
    MAX_CHUNK_SIZE = 256 << 10, ///< small enough not to hold up other worlds' entries
    ENTRY_OVERHEAD = 128,
};

typedef LIST(msg_JournalStretch) stretches;

/// `kind` is "entry" or "chunk".
static subject subject_in(const volume *place, const char *kind, const char *world)
{
    subject topic = subject_of("%s.%s.%s", place->topic, kind, subject_token(world).text);
    return bus_subject(place->stream.carrier, topic.text);
}

static bool decode_entry(const stored_message *found, msg_JournalEntry *entry, arena *memory,
                         failure *why)
{
    failure cause;
    return decode_versioned(&msg_JournalEntry_schema, buffer_span(&found->bytes), entry, memory,
                            &cause) ||
           fail(why, FAILURE_INVALID, "the journal's message %" PRIu64 " %s", found->sequence,
                cause.reason);
}

/// Frees the message.
static bool mark(stored_message *found, entry_mark *marked, failure *why)
{
    arena memory = {0};
    msg_JournalEntry entry = {0};
    bool ok = found->sequence == 0 || decode_entry(found, &entry, &memory, why);
    *marked = (entry_mark){found->sequence, entry.epoch, entry.leg};
    arena_free(&memory);
    buffer_free(&found->bytes);
    return ok;
}

stream_answer entry_find_last(volume *source, const char *world, entry_mark *last, failure *why)
{
    stored_message found = {0};
    stream_answer answer =
        stream_get_last(&source->stream, subject_in(source, "entry", world).text, &found, why);
    return mark(&found, last, why) ? answer : STREAM_FAILED;
}

stream_answer entry_peek_last(volume *source, const char *world, entry_mark *last, failure *why)
{
    stored_message found = {0};
    stream_answer answer =
        stream_peek_last(&source->stream, subject_in(source, "entry", world).text, &found, why);
    return mark(&found, last, why) ? answer : STREAM_FAILED;
}

bool entry_is_there(volume *source, const char *world, entry_mark wanted)
{
    stored_message found = {0};
    entry_mark marked;
    failure unused;
    bool ok = stream_get(&source->stream, wanted.sequence, &found, &unused) == STREAM_DONE &&
              strcmp(found.subject.text, subject_in(source, "entry", world).text) == 0 &&
              mark(&found, &marked, &unused) && marked.epoch == wanted.epoch &&
              marked.leg == wanted.leg;
    buffer_free(&found.bytes);
    return ok;
}

static stream_answer store_chunks(volume *target, const char *world, span rest, size_t chunk_size,
                                  msg_JournalEntry *entry, arena *memory, failure *why)
{
    subject whole = subject_in(target, "chunk", world);
    stream_answer answer = STREAM_DONE;
    while (answer == STREAM_DONE && rest.size > 0) {
        span chunk = {rest.data, rest.size < chunk_size ? rest.size : chunk_size};
        if (!reserve_check(target->room, why))
            return STREAM_FULL;
        addition added = {whole.text, chunk, .is_tried_once = true};
        answer = stream_append(&target->stream, added,
                               &LIST_APPEND(entry->chunks, memory)->sequence, why);
        rest = (span){rest.data + chunk.size, rest.size - chunk.size};
    }
    return answer;
}

stream_answer entry_fill(volume *target, const char *world, const history *added,
                         msg_JournalEntry *entry, arena *memory, failure *why)
{
    if (!reserve_check(target->room, why))
        return STREAM_FULL;
    msg_JournalStretch stretch = {
        added->first, added->checkpoint, {(span *)added->records, added->record_count}};
    buffer bytes = {0};
    protobuf_encode(&msg_JournalStretch_schema, &stretch, &bytes);
    entry->checksum = XXH3_64bits(bytes.data, bytes.size);
    size_t room = bus_max_message(target->stream.carrier) - ENTRY_OVERHEAD;
    size_t chunk_size = room < MAX_CHUNK_SIZE ? room : MAX_CHUNK_SIZE;
    stream_answer answer = STREAM_DONE;
    if (bytes.size <= chunk_size)
        entry->stretch = (span){arena_copy(memory, bytes.data, bytes.size), bytes.size};
    else
        answer = store_chunks(target, world, buffer_span(&bytes), chunk_size, entry, memory, why);
    buffer_free(&bytes);
    return answer;
}

stream_answer entry_append(volume *target, const char *world, msg_JournalEntry entry,
                           entry_mark *last, bool is_tried_once, failure *why)
{
    static _Atomic uint64_t serial;
    entry.format = CLUSTER_FORMAT;
    entry.serial = ++serial;
    buffer bytes = {0};
    protobuf_encode(&msg_JournalEntry_schema, &entry, &bytes);
    subject whole = subject_in(target, "entry", world);
    stored_message found = {.sequence = last->sequence};
    stream_answer answer = stream_append_after(
        &target->stream, (addition){whole.text, buffer_span(&bytes), is_tried_once}, &found, why);
    if (answer == STREAM_DONE)
        *last = (entry_mark){found.sequence, entry.epoch, entry.leg};
    else if (answer == STREAM_DENIED && !mark(&found, last, why))
        answer = STREAM_FAILED;
    buffer_free(&found.bytes);
    buffer_free(&bytes);
    return answer;
}

static bool fetch(stream *journal, uint64_t sequence, stored_message *found, failure *why)
{
    stream_answer answer = stream_get(journal, sequence, found, why);
    if (answer == STREAM_DENIED)
        fail(why, FAILURE_INVALID, "the journal's message %" PRIu64 " is missing", sequence);
    return answer == STREAM_DONE;
}

static bool read_stretch(stream *journal, const msg_JournalEntry *entry,
                         msg_JournalStretch *stretch, arena *memory, failure *why)
{
    stored_message chunk = {0};
    buffer joined = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < entry->chunks.count; i++) {
        ok = fetch(journal, entry->chunks.items[i].sequence, &chunk, why);
        buffer_append(&joined, chunk.bytes.data, chunk.bytes.size);
    }
    span bytes = entry->chunks.count > 0 ? buffer_span(&joined) : entry->stretch;
    if (ok && XXH3_64bits(bytes.data, bytes.size) != entry->checksum)
        ok = fail(why, FAILURE_INVALID, "the journal is damaged: a checksum is wrong");
    ok = ok && protobuf_decode(&msg_JournalStretch_schema, bytes, stretch, memory, SIZE_MAX, why);
    buffer_free(&joined);
    buffer_free(&chunk.bytes);
    return ok;
}

static bool ends_with_checkpoint(stretches found)
{
    return found.count > 0 && found.items[found.count - 1].checkpoint.size > 0;
}

/// So that every chain comes to an end.
static bool leads_back(const msg_JournalEntry *entry, entry_mark at)
{
    return entry->leg == at.leg && entry->previous_leg <= at.leg &&
           (entry->previous_leg < at.leg || entry->previous < at.sequence);
}

/// The newest comes first.
static bool walk_back(volume *all, entry_mark at, stretches *found, arena *memory, failure *why)
{
    stored_message message = {0};
    bool ok = true;
    while (ok && at.sequence > 0 && !ends_with_checkpoint(*found)) {
        stream *journal = &all[volume_of(at.leg)].stream;
        arena passing = {0};
        msg_JournalEntry entry = {0};
        ok = fetch(journal, at.sequence, &message, why) &&
             decode_entry(&message, &entry, &passing, why);
        if (ok && !leads_back(&entry, at))
            ok = fail(why, FAILURE_INVALID, "the journal's message %" PRIu64 " is damaged",
                      at.sequence);
        if (ok && (entry.stretch.size > 0 || entry.chunks.count > 0))
            ok = read_stretch(journal, &entry, LIST_APPEND(*found, memory), memory, why);
        at = (entry_mark){entry.erases ? 0 : entry.previous, .leg = entry.previous_leg};
        arena_free(&passing);
    }
    buffer_free(&message.bytes);
    return ok;
}

bool entries_read(volume *all, entry_mark head, history *whole, arena *memory, failure *why)
{
    stretches found = {0};
    if (!walk_back(all, head, &found, memory, why))
        return false;
    if (found.count == 0)
        return fail(why, FAILURE_NOT_FOUND, "the journal has nothing of it");
    if (!ends_with_checkpoint(found))
        return fail(why, FAILURE_INVALID, "the journal is damaged: it has no checkpoint");
    const msg_JournalStretch *start = &found.items[found.count - 1];
    LIST(span) records = {0};
    for (size_t i = found.count; i-- > 0;) {
        const msg_JournalStretch *each = &found.items[i];
        if (each != start && each->first != start->first + records.count + 1)
            return fail(why, FAILURE_INVALID, "the journal is damaged: its records have a gap");
        for (size_t j = 0; j < each->records.count; j++)
            *LIST_APPEND(records, memory) = each->records.items[j];
    }
    *whole = (history){start->first, start->checkpoint, records.items, records.count};
    return true;
}

static void prune(stream *journal, subject whole, uint64_t before, const atomic_bool *is_called_off)
{
    stored_message found = {0};
    failure unused;
    while (!*is_called_off &&
           stream_get_next(journal, whole.text, found.sequence + 1, &found, &unused) ==
               STREAM_DONE &&
           found.sequence < before && stream_delete(journal, found.sequence)) {
    }
    buffer_free(&found.bytes);
}

void entries_prune(volume *target, const char *world, uint64_t first_entry, uint64_t first_chunk,
                   const atomic_bool *is_called_off)
{
    prune(&target->stream, subject_in(target, "chunk", world), first_chunk, is_called_off);
    prune(&target->stream, subject_in(target, "entry", world), first_entry, is_called_off);
}

/// The oldest goes first: NATS may not find a subject's last message once a later one is removed.
void entries_remove_chunks(volume *target, const char *world, uint64_t after, uint64_t before)
{
    stream *journal = &target->stream;
    subject whole = subject_in(target, "chunk", world);
    stored_message found = {0};
    failure unused;
    stream_get_last(journal, whole.text, &found, &unused);
    uint64_t last = found.sequence, began = uv_hrtime();
    while (after < last && last < before) {
        if (stream_get_next(journal, whole.text, after + 1, &found, &unused) == STREAM_DONE &&
            found.sequence <= last && stream_delete(journal, found.sequence))
            after = found.sequence;
        else if (!stream_bear_silence(journal, began))
            break;
    }
    buffer_free(&found.bytes);
}
