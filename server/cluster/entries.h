/// How a world's history lies in the journal stream: a chain of entries, each of which names the
/// one before it. What is too large for one message goes ahead in chunks, which count for nothing
/// until an entry names them.
#ifndef SERVER_CLUSTER_ENTRIES_H
#define SERVER_CLUSTER_ENTRIES_H

#include "cluster/format.h"
#include "cluster/jetstream.h"
#include "store/store.h"

/// All zeros if the world has no entry.
typedef struct entry_mark {
    uint64_t sequence;
    uint64_t epoch;
} entry_mark;

stream_answer entry_find_last(stream *journal, const char *world, entry_mark *last, failure *why);

/// Puts the history into the entry, or into chunks that it stores and the entry names.
bool entry_fill(stream *journal, const char *world, const history *added, msg_JournalEntry *entry,
                arena *memory, failure *why);

/// Appends only after `last`. Unless it fails, it sets that to the entry that now is last.
stream_answer entry_append(stream *journal, const char *world, msg_JournalEntry entry,
                           entry_mark *last, failure *why);

/// Follows the chain from the entry `last` back to a checkpoint. It fails as a store's read does.
bool entries_read(stream *journal, uint64_t last, history *whole, arena *memory, failure *why);

/// Removes the world's entries and chunks before these sequences, the oldest first. It may miss
/// some, and stops as soon as `is_called_off`.
void entries_prune(stream *journal, const char *world, uint64_t first_entry, uint64_t first_chunk,
                   const atomic_bool *is_called_off);

#endif
