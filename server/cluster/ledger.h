/// The store in JetStream: each volume has a subject for each world's entries and one for its
/// chunks. docs/cluster.md describes it.
///
/// Only a world that has been fenced can be written. The store has no `list`: the deeds are that.
#ifndef SERVER_CLUSTER_LEDGER_H
#define SERVER_CLUSTER_LEDGER_H

#include "cluster/deeds.h"
#include "cluster/entries.h"

/// NULL if it fails. It asks the deeds only when NATS has lost entries.
store *ledger_open(premises place, deeds *owners, node_id writer, failure *why);

/// Whether JetStream has room for more than tokens, deeds and erasures.
bool ledger_has_room(store *ledger, failure *why);

/// Makes this process the world's writer: from now on no write of an earlier one is kept. It is
/// denied if there has been a writer of a later epoch. No write of the world may be under way.
stream_answer ledger_fence(store *ledger, const char *world, uint64_t epoch, failure *why);

/// What this process knows of a world that it writes.
typedef struct tenure {
    uint64_t epoch;                ///< 0 if it is not the writer
    entry_mark head;               ///< the end of the history
    uint64_t leg;                  ///< the highest that has been tried
    entry_mark last[VOLUME_COUNT]; ///< which may be a write that was given up
    uint64_t written_at, checked_at;
    bool is_broken;                      ///< NATS has lost entries, so a checkpoint is due
    bool has_loose_chunks[VOLUME_COUNT]; ///< of writes that failed
} tenure;

tenure ledger_tenure(store *ledger, const char *world);

/// If NATS has failed since the last time, it looks whether the world's entries are still there.
/// False if NATS does not say at the first try.
bool ledger_check(store *ledger, const char *world);

/// Writes one thing, and says whether it is durable.
bool ledger_write(store *ledger, store_write written, failure *why);

/// Removes the messages of a world that has been erased, unless it has had another writer since.
void ledger_discard(store *ledger, const char *world, uint64_t epoch);

volume *ledger_volumes(store *ledger);

#endif
