/// Writes down all that happens to a stage, in its recording and its journal, if it has them. If a
/// write to the recording fails, that ends there with a warning, and the world goes on.
#ifndef SERVER_ROOM_RECORDER_H
#define SERVER_ROOM_RECORDER_H

#include "room/state.h"
#include "store/journal.h"

enum {
    TICKS_BETWEEN_HASHES = 60,
};

/// Empties the recording, and writes the first checkpoint.
void record_start(stage *self);

/// `tick` is the one at which the world was replaced.
void record_checkpoint(stage *self, uint64_t tick);

void record_command(stage *self, const msg_ClientMessage *accepted, uint32_t sender,
                    const char *player);
/// Only the journal gets the note.
void record_noted_command(stage *self, const msg_ClientMessage *accepted, uint32_t sender,
                          const char *player, const msg_SessionNote *note);
void record_due(stage *self, uint32_t schedule_id, uint32_t sender, bool refused);
void record_left(stage *self, uint32_t client_id);
void record_hash(stage *self);

/// For ticks that a client has asked for. `saved`, unless NULL, is owed the record.
void record_progress(stage *self, wait_group *saved);
void record_noted_progress(stage *self, const msg_SessionNote *note);

/// For the recording alone, after each tick. `changes` are that tick's.
void record_motion(stage *self, const msg_Changes *changes);

// These are for the journal alone.

/// Nothing waits for it, but no later record lasts without it.
void record_note(stage *self, const msg_SessionNote *note);

/// Of the world as it stands, so that all before it can go. `kind` is one of the two checkpoints.
void record_fresh_start(stage *self, entry_kind kind);

/// The same, for a world that is about to stop or to move. It may go on all the same.
void record_last_checkpoint(stage *self, entry_kind kind);

/// Writes the recording's last record, and closes it.
void record_end(stage *self);

#endif
