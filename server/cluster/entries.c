#include "cluster/entries.h"

#include <inttypes.h>
#include <xxhash.h>

enum {
    MAX_CHUNK_SIZE = 256 << 10, ///< small enough not to hold up other worlds' entries
    ENTRY_OVERHEAD = 128,
};

typedef LIST(msg_JournalStretch) stretches;

static subject entries_of(const stream *journal, const char *world)
{
    return bus_subject(journal->carrier,
                       subject_of("journal.entry.%s", subject_token(world).text).text);
}

static subject chunks_of(const stream *journal, const char *world)
{
    return bus_subject(journal->carrier,
                       subject_of("journal.chunk.%s", subject_token(world).text).text);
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
    *marked = (entry_mark){found->sequence, entry.epoch};
    arena_free(&memory);
    buffer_free(&found->bytes);
    return ok;
}

stream_answer entry_find_last(stream *journal, const char *world, entry_mark *last, failure *why)
{
    stored_message found = {0};
    stream_answer answer = stream_get_last(journal, entries_of(journal, world).text, &found, why);
    return mark(&found, last, why) ? answer : STREAM_FAILED;
}

static bool store_chunks(stream *journal, const char *world, span rest, size_t chunk_size,
                         msg_JournalEntry *entry, arena *memory, failure *why)
{
    subject whole = chunks_of(journal, world);
    while (rest.size > 0) {
        span chunk = {rest.data, rest.size < chunk_size ? rest.size : chunk_size};
        uint64_t sequence = stream_append(journal, (addition){whole.text, .bytes = chunk}, why);
        if (sequence == 0)
            return false;
        LIST_APPEND(entry->chunks, memory)->sequence = sequence;
        rest = (span){rest.data + chunk.size, rest.size - chunk.size};
    }
    return true;
}

bool entry_fill(stream *journal, const char *world, const history *added, msg_JournalEntry *entry,
                arena *memory, failure *why)
{
    msg_JournalStretch stretch = {
        added->first, added->checkpoint, {(span *)added->records, added->record_count}};
    buffer bytes = {0};
    protobuf_encode(&msg_JournalStretch_schema, &stretch, &bytes);
    entry->checksum = XXH3_64bits(bytes.data, bytes.size);
    size_t room = bus_max_message(journal->carrier) - ENTRY_OVERHEAD;
    size_t chunk_size = room < MAX_CHUNK_SIZE ? room : MAX_CHUNK_SIZE;
    bool ok = true;
    if (bytes.size <= chunk_size)
        entry->stretch = (span){arena_copy(memory, bytes.data, bytes.size), bytes.size};
    else
        ok = store_chunks(journal, world, buffer_span(&bytes), chunk_size, entry, memory, why);
    buffer_free(&bytes);
    return ok;
}

stream_answer entry_append(stream *journal, const char *world, msg_JournalEntry entry,
                           entry_mark *last, failure *why)
{
    static _Atomic uint64_t serial;
    entry.format = CLUSTER_FORMAT;
    entry.previous = last->sequence;
    entry.serial = ++serial;
    buffer bytes = {0};
    protobuf_encode(&msg_JournalEntry_schema, &entry, &bytes);
    subject whole = entries_of(journal, world);
    stored_message found = {.sequence = last->sequence};
    stream_answer answer = stream_append_after(
        journal, (addition){whole.text, .bytes = buffer_span(&bytes)}, &found, why);
    if (answer == STREAM_DONE)
        *last = (entry_mark){found.sequence, entry.epoch};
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

/// The newest comes first.
static bool walk_back(stream *journal, uint64_t at, stretches *found, arena *memory, failure *why)
{
    stored_message message = {0};
    bool ok = true;
    while (ok && at > 0 && !ends_with_checkpoint(*found)) {
        arena passing = {0};
        msg_JournalEntry entry = {0};
        ok = fetch(journal, at, &message, why) && decode_entry(&message, &entry, &passing, why);
        if (ok && entry.previous >= at)
            ok = fail(why, FAILURE_INVALID, "the journal's message %" PRIu64 " is damaged", at);
        if (ok && (entry.stretch.size > 0 || entry.chunks.count > 0))
            ok = read_stretch(journal, &entry, LIST_APPEND(*found, memory), memory, why);
        at = entry.erases ? 0 : entry.previous;
        arena_free(&passing);
    }
    buffer_free(&message.bytes);
    return ok;
}

bool entries_read(stream *journal, uint64_t last, history *whole, arena *memory, failure *why)
{
    stretches found = {0};
    if (!walk_back(journal, last, &found, memory, why))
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

void entries_prune(stream *journal, const char *world, uint64_t first_entry, uint64_t first_chunk,
                   const atomic_bool *is_called_off)
{
    prune(journal, chunks_of(journal, world), first_chunk, is_called_off);
    prune(journal, entries_of(journal, world), first_entry, is_called_off);
}
