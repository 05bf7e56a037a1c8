/// Hands a room's records to its journal, its recording, its replicas and its followers, where it
/// has them. If a write to the recording fails, that ends there with an error in the log, and the
/// world goes on.
#ifndef SERVER_ROOM_RECORD_H
#define SERVER_ROOM_RECORD_H

#include "room/replication.h"
#include "room/room.h"

enum {
    TICKS_BETWEEN_HASHES = 60,
};

#define RECORD_ENTRY(member, value) .which_entry = msg_Record_##member##_tag, .member = (value)

static inline bool room_keeps_records(const struct room *room)
{
    return room->journal || room->recording || has_replicas(&room->clients) ||
           room->clients.followers.count > 0;
}

/// For room_commit. Only the journal gets the note, which may be NULL.
void record_change(struct room *room, msg_Record *record, const msg_SessionNote *note);

/// For a world that has taken the place of one that was at `tick`.
void record_replacement(struct room *room, uint64_t tick);

void record_hash(struct room *room);

/// For ticks that a client has asked for. `saved` waits for the record. Both may be NULL.
void record_progress(struct room *room, const msg_SessionNote *note, wait_group *saved);

// These are for the recording alone.

/// Empties it, and writes its first checkpoint.
void record_start(struct room *room);

/// After each tick. `changes` are that tick's.
void record_motion(struct room *room, const msg_Changes *changes);

/// Writes its last record, and closes it.
void record_end(struct room *room);

// These are for the journal alone.

/// Nothing waits for it, but no later record is durable without it.
void record_note(struct room *room, const msg_SessionNote *note);

/// Of the world as it stands, so that all before it can go. `kind` is one of the two checkpoints.
void record_checkpoint(struct room *room, entry_kind kind);

/// The same, for a world that is about to stop or to move. It may go on all the same.
void record_last_checkpoint(struct room *room, entry_kind kind);

/// Begins a run of the world's sessions, and makes those if it has none.
void record_begin_run(struct room *room);

#endif
