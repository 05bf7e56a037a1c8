/// How a world's history lies in the journal: a chain of entries, each of which names the one
/// before it. What is too large for one message goes ahead in chunks, in the same stream, which
/// count for nothing until an entry names them.
///
/// The journal has two streams, which different NATS servers lead. When a leader dies, its stream
/// waits seconds for an election, and the other one is written meanwhile. So a chain is a series of
/// numbered segments: the even ones in one stream, and the odd ones in the other.
#ifndef SERVER_NATS_JOURNAL_ENTRY_H
#define SERVER_NATS_JOURNAL_ENTRY_H

#include "nats/reserve.h"
#include "store/store.h"

enum {
    JOURNAL_STREAMS = 2,
};

typedef struct journal_stream {
    jetstream stream;
    const char *topic;
    reserve *spare;
} journal_stream;

static inline size_t stream_of_segment(uint64_t segment)
{
    return segment % JOURNAL_STREAMS;
}

/// All zeros if the world has no entry.
typedef struct entry_position {
    uint64_t sequence;
    uint64_t epoch;
    uint64_t segment;
} entry_position;

js_status entry_find_last(journal_stream *source, const char *world, bool try_once,
                          entry_position *last, failure *why);

/// Whether NATS still has this entry, and has not lost it and given its sequence to another.
bool entry_exists(journal_stream *source, const char *world, entry_position wanted);

/// Puts the history into the entry, or into chunks that it stores and the entry names. Each is
/// tried once, and none while the reserve is released. The entry also lists a chunk that failed.
js_status entry_fill(journal_stream *target, const char *world, const history *added,
                     msg_JournalEntry *entry, arena *memory, failure *why);

/// Appends only after `last`. If it is done or denied, it sets that to the entry that now is last.
js_status entry_append(journal_stream *target, const char *world, msg_JournalEntry entry,
                       entry_position *last, bool try_once, failure *why);

/// Follows the chain from `head` back to a checkpoint. It fails as a store's read does.
bool entries_read(journal_stream *all, entry_position head, history *whole, arena *memory,
                  failure *why);

/// Removes the world's chunks between these sequences, unless it has a later one.
void entries_remove_chunks(journal_stream *target, const char *world, uint64_t after,
                           uint64_t before);

/// Removes the world's entries and chunks before these sequences, the oldest first. It may miss
/// some, and stops as soon as `is_cancelled`.
void entries_prune(journal_stream *target, const char *world, uint64_t first_entry,
                   uint64_t first_chunk, const atomic_bool *is_cancelled);

#endif
