/// Takes what happens to worlds to the store. Each world appends to a journal of its own and goes
/// on. One thread, the writer, writes all that has gathered meanwhile as one group.
///
/// A journal keeps its last durable checkpoint and the durable records after it, so that a world
/// can go back to them when the store cannot even be read.
#ifndef SERVER_STORE_JOURNAL_H
#define SERVER_STORE_JOURNAL_H

#include "base/metrics.h"
#include "base/scheduler.h"
#include "base/wait_group.h"
#include "store/store.h"

typedef struct journal_writer journal_writer;
typedef struct journal journal;

/// `on_ended` is called on the writer's thread when journals have ended, before their
/// wait groups are told. NULL if the system gives no thread.
journal_writer *journal_writer_start(store *target, metrics *counted,
                                     void (*on_ended)(void *context), void *context);

/// Writes what is left, and ends the thread. It may be called again.
void journal_writer_stop(journal_writer *writer);

/// It must have stopped, and its journals must be closed.
void journal_writer_free(journal_writer *writer);

/// Whether the last write of every journal went well.
bool journal_writer_is_healthy(journal_writer *writer, failure *why);

typedef enum journal_state {
    JOURNAL_OUT_OF_SYNC, ///< at the start and after a failed write: it drops all until a resync
    JOURNAL_SYNCING,     ///< the checkpoint of a resync is on its way
    JOURNAL_IN_SYNC,
    JOURNAL_ENDED, ///< the world is erased, another's, or could not be stored in the first place
} journal_state;

typedef struct journal_status {
    journal_state state;
    uint64_t durable; ///< the number of the last entry that is
} journal_status;

/// `last` is the number of the store's last entry for the world, or 0 if it has none. `saved`
/// waits for the first checkpoint. `reader` is woken whenever the status changes.
journal *journal_open(journal_writer *writer, const char *world, uint64_t last, task *reader,
                      wait_group *saved);

/// What was appended is still written. The reader is not woken again.
void journal_close(journal *closed);

typedef enum entry_kind {
    ENTRY_RECORD,
    ENTRY_IDLE_RECORD, ///< nobody waits for it, so it can wait for a fuller group
    ENTRY_CHECKPOINT,
    ENTRY_RESYNC,  ///< a checkpoint that a journal takes when it is out of sync
    ENTRY_DELETE,  ///< of the world, with no bytes; it is taken out of sync too
    ENTRY_HANDOFF, ///< like that, but the store keeps the world for another writer
} entry_kind;

/// Takes over the bytes, and returns the entry's number. `saved`, unless NULL, waits for the entry.
uint64_t journal_append(journal *target, entry_kind kind, buffer bytes, wait_group *saved);

journal_status journal_get_status(const journal *self);

/// Whether its first write is still to come, or in progress.
bool journal_is_starting(const journal *self);

/// Whether it has ended because the world has another writer.
bool journal_has_moved(const journal *self);

/// Whether a change would be written now.
bool journal_is_open(journal *self, failure *why);

/// Why it is out of sync or has ended.
failure journal_error(journal *self);

/// Of a journal that was in sync once, and is not now. It lasts until the next resync.
history journal_durable_history(journal *self, arena *memory);

#endif
