/// Takes what happens to worlds to the store. Each world appends to a journal of its own and goes
/// on. One thread, the journal_writer, writes all that has gathered meanwhile as one group.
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

/// `on_ended` is called on the journal_writer's thread when journals have ended, before their
/// receipts are settled. NULL if the system gives no thread.
journal_writer *journal_writer_start(store *target, metrics *counted,
                                     void (*on_ended)(void *context), void *context);

/// Writes what is left, and ends the thread. It may be called again.
void journal_writer_stop(journal_writer *writer);

/// It must have stopped, and its journals must be closed.
void journal_writer_free(journal_writer *writer);

/// Whether the last write of every journal went well.
bool journal_writer_is_well(journal_writer *writer, failure *why);

typedef enum journal_state {
    JOURNAL_BROKEN,  ///< at the start and after a failed write: it drops all, until it is mended
    JOURNAL_MENDING, ///< its checkpoint is on its way
    JOURNAL_SOUND,
    JOURNAL_ENDED, ///< the world is erased, another's, or could not be stored in the first place
} journal_state;

typedef struct journal_status {
    journal_state state;
    uint64_t durable; ///< the number of the last entry that is
} journal_status;

/// `last` is the number of the store's last entry for the world, or 0 if it has none. `saved` is
/// owed the first checkpoint. `reader` is woken whenever the status changes.
journal *journal_open(journal_writer *writer, const char *world, uint64_t last, task *reader,
                      wait_group *saved);

/// What was appended is still written. The reader is not woken again.
void journal_close(journal *closed);

typedef enum entry_kind {
    ENTRY_RECORD,
    ENTRY_IDLE_RECORD, ///< nobody waits for it, so it can wait for company
    ENTRY_CHECKPOINT,
    ENTRY_RESYNC,  ///< a checkpoint that a broken journal takes
    ENTRY_DELETE,  ///< of the world, with no bytes; a broken journal takes it too
    ENTRY_HANDOFF, ///< like that, but the store keeps the world for another writer
} entry_kind;

/// Takes over the bytes, and returns the entry's number. `saved`, unless NULL, is owed the entry.
uint64_t journal_append(journal *target, entry_kind kind, buffer bytes, wait_group *saved);

journal_status journal_look(const journal *seen);

/// Whether its first write is still to come, or under way.
bool journal_is_starting(const journal *seen);

/// Whether it has ended because the world has another writer.
bool journal_has_moved(const journal *seen);

/// Whether a change would be written now.
bool journal_is_open(journal *seen, failure *why);

/// Why it is broken or has ended.
failure journal_trouble(journal *seen);

/// Of a broken journal that was sound once. It lasts until that is mended.
history journal_recall(journal *broken, arena *memory);

#endif
