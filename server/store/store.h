/// Where worlds last. A store knows only names, sequence numbers and bytes: of each world it holds
/// one checkpoint, and the records that follow it, which are numbered on from it without a gap.
///
/// Its functions block, and any thread may call them.
#ifndef SERVER_STORE_STORE_H
#define SERVER_STORE_STORE_H

#include "base/failure.h"
#include "proto/list.h"

/// A stretch of one world's history.
typedef struct history {
    uint64_t first;  ///< the number of the checkpoint, or else of the first record
    span checkpoint; ///< empty if the records continue what the store has
    const span *records;
    size_t record_count;
} history;

static inline uint64_t history_last(const history *stretch)
{
    return stretch->first + stretch->record_count - (stretch->checkpoint.size == 0);
}

typedef enum write_outcome {
    WRITE_DURABLE,
    /// The store may have kept the start of it, or all. The world's next write is a checkpoint with
    /// a higher number, or an erasure.
    WRITE_FAILED,
    WRITE_FENCED, ///< the world has another writer now, who may have got this write or not
} write_outcome;

/// A checkpoint takes the place of all that the store had of the world, or adds the world.
typedef struct store_write {
    const char *world;
    bool erases; ///< the world, instead of adding to it
    bool leaves; ///< it to another writer, in a store that has several: the outcome is WRITE_FENCED
    history added;
    /// For a store that has lost what the added records continue: that and them, from a checkpoint
    /// on. Every write of records has it.
    history (*recall)(const struct store_write *self, arena *memory);
    const void *source;    ///< for `recall`
    write_outcome outcome; ///< set by the store
    failure why;           ///< too, unless it is durable
} store_write;

typedef struct store store;

typedef struct store_type {
    /// In the order of the names, which lie in `memory`. A cluster's store has none.
    bool (*list)(store *self, string_list *worlds, arena *memory, failure *why);
    /// All that it has of a world, checked, in `memory`. It fails with FAILURE_NOT_FOUND if that is
    /// nothing.
    bool (*read)(store *self, const char *world, history *whole, arena *memory, failure *why);
    /// Returns once each has its outcome. No two are for the same world.
    void (*write)(store *self, store_write *writes, size_t count);
    void (*close)(store *self);
} store_type;

/// The start of an implementation's own struct.
struct store {
    const store_type *type;
};

/// Takes NULL too.
static inline void store_close(store *self)
{
    if (self)
        self->type->close(self);
}

#endif
