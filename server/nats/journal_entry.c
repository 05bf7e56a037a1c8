#include "nats/journal_entry.h"

#include <inttypes.h>
#include <xxhash.h>

enum {
    MAX_CHUNK_SIZE = 256 << 10, ///< small enough not to hold up other worlds' entries
    ENTRY_OVERHEAD = 128,
};

typedef LIST(msg_JournalPayload) payload_list;

/// `kind` is "entry" or "chunk".
static subject subject_in(const journal_stream *source, const char *kind, const char *world)
{
    subject topic = subject_of("%s.%s.%s", source->topic, kind, subject_escape(world).text);
    return nats_subject(source->stream.conn, topic.text);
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
static bool read_position(stored_message *found, entry_position *position, failure *why)
{
    arena memory = {0};
    msg_JournalEntry entry = {0};
    bool ok = found->sequence == 0 || decode_entry(found, &entry, &memory, why);
    *position = (entry_position){found->sequence, entry.epoch, entry.segment};
    arena_free(&memory);
    buffer_free(&found->bytes);
    return ok;
}

js_status entry_find_last(journal_stream *source, const char *world, bool try_once,
                          entry_position *last, failure *why)
{
    stored_message found = {0};
    js_status status = jetstream_get_last(&source->stream, subject_in(source, "entry", world).text,
                                          try_once, &found, why);
    return read_position(&found, last, why) ? status : JS_FAILED;
}

bool entry_exists(journal_stream *source, const char *world, entry_position wanted)
{
    stored_message found = {0};
    entry_position position;
    failure unused;
    bool ok = jetstream_get(&source->stream, wanted.sequence, &found, &unused) == JS_OK &&
              strcmp(found.subject.text, subject_in(source, "entry", world).text) == 0 &&
              read_position(&found, &position, &unused) && position.epoch == wanted.epoch &&
              position.segment == wanted.segment;
    buffer_free(&found.bytes);
    return ok;
}

static js_status store_chunks(journal_stream *target, const char *world, span rest,
                              size_t chunk_size, msg_JournalEntry *entry, arena *memory,
                              failure *why)
{
    subject whole = subject_in(target, "chunk", world);
    js_status status = JS_OK;
    while (status == JS_OK && rest.size > 0) {
        span chunk = {rest.data, rest.size < chunk_size ? rest.size : chunk_size};
        if (!reserve_check(target->spare, why))
            return JS_FULL;
        append_request added = {whole.text, chunk, .try_once = true};
        status = jetstream_append(&target->stream, added,
                                  &LIST_APPEND(entry->chunks, memory)->sequence, why);
        rest = (span){rest.data + chunk.size, rest.size - chunk.size};
    }
    return status;
}

js_status entry_fill(journal_stream *target, const char *world, const history *added,
                     msg_JournalEntry *entry, arena *memory, failure *why)
{
    if (!reserve_check(target->spare, why))
        return JS_FULL;
    msg_JournalPayload payload = {
        added->first, added->checkpoint, {(span *)added->records, added->record_count}};
    buffer bytes = {0};
    protobuf_encode(&msg_JournalPayload_schema, &payload, &bytes);
    entry->checksum = XXH3_64bits(bytes.data, bytes.size);
    size_t most = target->stream.conn->max_message - ENTRY_OVERHEAD;
    size_t chunk_size = most < MAX_CHUNK_SIZE ? most : MAX_CHUNK_SIZE;
    js_status status = JS_OK;
    if (bytes.size <= chunk_size)
        entry->payload = (span){arena_copy(memory, bytes.data, bytes.size), bytes.size};
    else
        status = store_chunks(target, world, buffer_span(&bytes), chunk_size, entry, memory, why);
    buffer_free(&bytes);
    return status;
}

js_status entry_append(journal_stream *target, const char *world, msg_JournalEntry entry,
                       entry_position *last, bool try_once, failure *why)
{
    static _Atomic uint64_t serial;
    entry.format = CLUSTER_FORMAT;
    entry.serial = ++serial;
    buffer bytes = {0};
    protobuf_encode(&msg_JournalEntry_schema, &entry, &bytes);
    subject whole = subject_in(target, "entry", world);
    stored_message found = {.sequence = last->sequence};
    js_status status = jetstream_append_after(
        &target->stream, (append_request){whole.text, buffer_span(&bytes), try_once}, &found, why);
    if (status == JS_OK)
        *last = (entry_position){found.sequence, entry.epoch, entry.segment};
    else if (status == JS_DENIED && !read_position(&found, last, why))
        status = JS_FAILED;
    buffer_free(&found.bytes);
    buffer_free(&bytes);
    return status;
}

static bool fetch(jetstream *stream, uint64_t sequence, stored_message *found, failure *why)
{
    js_status status = jetstream_get(stream, sequence, found, why);
    if (status == JS_DENIED)
        fail(why, FAILURE_INVALID, "the journal's message %" PRIu64 " is missing", sequence);
    return status == JS_OK;
}

static bool read_payload(jetstream *stream, const msg_JournalEntry *entry,
                         msg_JournalPayload *payload, arena *memory, failure *why)
{
    stored_message chunk = {0};
    buffer joined = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < entry->chunks.count; i++) {
        ok = fetch(stream, entry->chunks.items[i].sequence, &chunk, why);
        buffer_append(&joined, chunk.bytes.data, chunk.bytes.size);
    }
    span bytes = entry->chunks.count > 0 ? buffer_span(&joined) : entry->payload;
    if (ok && XXH3_64bits(bytes.data, bytes.size) != entry->checksum)
        ok = fail(why, FAILURE_INVALID, "the journal is damaged: a checksum is wrong");
    ok = ok && protobuf_decode(&msg_JournalPayload_schema, bytes, payload, memory, SIZE_MAX, why);
    buffer_free(&joined);
    buffer_free(&chunk.bytes);
    return ok;
}

static bool ends_with_checkpoint(payload_list found)
{
    return found.count > 0 && found.items[found.count - 1].checkpoint.size > 0;
}

/// So that every chain comes to an end.
static bool leads_back(const msg_JournalEntry *entry, entry_position at)
{
    return entry->segment == at.segment && entry->previous_segment <= at.segment &&
           (entry->previous_segment < at.segment || entry->previous < at.sequence);
}

/// The newest comes first.
static bool walk_back(journal_stream *all, entry_position at, payload_list *found, arena *memory,
                      failure *why)
{
    stored_message message = {0};
    bool ok = true;
    while (ok && at.sequence > 0 && !ends_with_checkpoint(*found)) {
        jetstream *stream = &all[stream_of_segment(at.segment)].stream;
        arena scratch = {0};
        msg_JournalEntry entry = {0};
        ok = fetch(stream, at.sequence, &message, why) &&
             decode_entry(&message, &entry, &scratch, why);
        if (ok && !leads_back(&entry, at))
            ok = fail(why, FAILURE_INVALID, "the journal's message %" PRIu64 " is damaged",
                      at.sequence);
        if (ok && (entry.payload.size > 0 || entry.chunks.count > 0))
            ok = read_payload(stream, &entry, LIST_APPEND(*found, memory), memory, why);
        at = (entry_position){entry.erases ? 0 : entry.previous, .segment = entry.previous_segment};
        arena_free(&scratch);
    }
    buffer_free(&message.bytes);
    return ok;
}

bool entries_read(journal_stream *all, entry_position head, history *whole, arena *memory,
                  failure *why)
{
    payload_list found = {0};
    if (!walk_back(all, head, &found, memory, why))
        return false;
    if (found.count == 0)
        return fail(why, FAILURE_NOT_FOUND, "the journal has nothing of it");
    if (!ends_with_checkpoint(found))
        return fail(why, FAILURE_INVALID, "the journal is damaged: it has no checkpoint");
    const msg_JournalPayload *start = &found.items[found.count - 1];
    LIST(span) records = {0};
    for (size_t i = found.count; i-- > 0;) {
        const msg_JournalPayload *each = &found.items[i];
        if (each != start && each->first != start->first + records.count + 1)
            return fail(why, FAILURE_INVALID, "the journal is damaged: its records have a gap");
        for (size_t j = 0; j < each->records.count; j++)
            *LIST_APPEND(records, memory) = each->records.items[j];
    }
    *whole = (history){start->first, start->checkpoint, records.items, records.count};
    return true;
}

static void prune(jetstream *stream, subject whole, uint64_t before,
                  const atomic_bool *is_cancelled)
{
    stored_message found = {0};
    failure unused;
    while (!*is_cancelled &&
           jetstream_get_next(stream, whole.text, found.sequence + 1, &found, &unused) == JS_OK &&
           found.sequence < before && jetstream_delete(stream, found.sequence)) {
    }
    buffer_free(&found.bytes);
}

void entries_prune(journal_stream *target, const char *world, uint64_t first_entry,
                   uint64_t first_chunk, const atomic_bool *is_cancelled)
{
    prune(&target->stream, subject_in(target, "chunk", world), first_chunk, is_cancelled);
    prune(&target->stream, subject_in(target, "entry", world), first_entry, is_cancelled);
}

/// The oldest goes first: NATS may not find a subject's last message once a later one is removed.
void entries_remove_chunks(journal_stream *target, const char *world, uint64_t after,
                           uint64_t before)
{
    jetstream *stream = &target->stream;
    subject whole = subject_in(target, "chunk", world);
    stored_message found = {0};
    failure unused;
    jetstream_get_last(stream, whole.text, false, &found, &unused);
    uint64_t last = found.sequence, began = uv_hrtime();
    while (after < last && last < before) {
        if (jetstream_get_next(stream, whole.text, after + 1, &found, &unused) == JS_OK &&
            found.sequence <= last && jetstream_delete(stream, found.sequence))
            after = found.sequence;
        else if (!jetstream_back_off(stream, began))
            break;
    }
    buffer_free(&found.bytes);
}
