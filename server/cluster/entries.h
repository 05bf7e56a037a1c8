/// How a world's history lies in the journal: a chain of entries, each of which names the one
/// before it. What is too large for one message goes ahead in chunks, in the same volume, which
/// count for nothing until an entry names them.
#ifndef SERVER_CLUSTER_ENTRIES_H
#define SERVER_CLUSTER_ENTRIES_H

#include "cluster/format.h"
#include "cluster/volume.h"
#include "store/store.h"

/// All zeros if the world has no entry.
typedef struct entry_mark {
    uint64_t sequence;
    uint64_t epoch;
    uint64_t leg;
} entry_mark;

stream_answer entry_find_last(volume *source, const char *world, entry_mark *last, failure *why);

/// The same, tried once.
stream_answer entry_peek_last(volume *source, const char *world, entry_mark *last, failure *why);

/// Whether NATS still has this entry, and has not lost it and given its sequence to another.
bool entry_is_there(volume *source, const char *world, entry_mark wanted);

/// Puts the history into the entry, or into chunks that it stores and the entry names. Each is
/// tried once, and none while the reserve is released. The entry also lists a chunk that failed.
stream_answer entry_fill(volume *target, const char *world, const history *added,
                         msg_JournalEntry *entry, arena *memory, failure *why);

/// Appends only after `last`. If it is done or denied, it sets that to the entry that now is last.
stream_answer entry_append(volume *target, const char *world, msg_JournalEntry entry,
                           entry_mark *last, bool is_tried_once, failure *why);

/// Follows the chain from `head` back to a checkpoint. It fails as a store's read does.
bool entries_read(volume *all, entry_mark head, history *whole, arena *memory, failure *why);

/// Removes the world's chunks between these sequences, unless it has a later one.
void entries_remove_chunks(volume *target, const char *world, uint64_t after, uint64_t before);

/// Removes the world's entries and chunks before these sequences, the oldest first. It may miss
/// some, and stops as soon as `is_called_off`.
void entries_prune(volume *target, const char *world, uint64_t first_entry, uint64_t first_chunk,
                   const atomic_bool *is_called_off);

#endif
