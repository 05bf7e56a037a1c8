/// The store in JetStream: each of the journal's streams has a subject for each world's entries and
/// one for its chunks. docs/cluster-internals.md describes it.
///
/// Only a world that has been fenced can be written. The store has no `list`: the cluster's
/// assignments are that.
#ifndef SERVER_NATS_JOURNAL_STORE_H
#define SERVER_NATS_JOURNAL_STORE_H

#include "nats/journal_entry.h"

/// Asks NATS whether the world is still this node's. It is denied if the world is another's.
typedef js_status owner_check(void *context, const char *world, failure *why);

/// NULL if it fails. It checks the owner only when NATS has lost entries.
store *journal_store_open(stream_options options, owner_check *check_owner, void *context,
                          failure *why);

/// On how many NATS servers it is kept.
uint32_t journal_store_replicas(store *journal);

/// If one server leads both streams, it is asked to give up one of them.
void journal_store_separate_leaders(store *journal);

/// Whether JetStream has space for more than tokens, assignments and erasures.
bool journal_store_has_space(store *journal, failure *why);

/// Makes this process the world's writer: from now on no write of an earlier one is kept. It is
/// denied if there has been a writer of a later epoch. No write of the world may be in progress.
js_status journal_store_fence(store *journal, const char *world, uint64_t epoch, failure *why);

/// What this process knows of a world that it writes.
typedef struct writer_state {
    uint64_t epoch;                       ///< 0 if it is not the writer
    entry_position head;                  ///< the end of the history
    uint64_t segment;                     ///< the highest that has been tried
    entry_position last[JOURNAL_STREAMS]; ///< which may be a write that was given up
    uint64_t written_at, checked_at;
    bool has_lost_entries;                   ///< NATS has lost entries, so a checkpoint is due
    bool has_orphan_chunks[JOURNAL_STREAMS]; ///< of writes that failed
} writer_state;

writer_state journal_store_writer(store *journal, const char *world);

/// If NATS has failed since the last time, it looks whether the world's entries are still there.
/// False if NATS does not say at the first try.
bool journal_store_verify(store *journal, const char *world);

/// Writes one thing, and says whether it is durable.
bool journal_store_write(store *journal, store_write written, failure *why);

/// Removes the messages of a world that has been erased, unless it has had another writer since.
void journal_store_purge(store *journal, const char *world, uint64_t epoch);

#endif
