/// Applies a command at most once, for a client that names a session and may send it twice.
///
/// What changes the world is noted in the same entry of the journal as the change, so the two last
/// or vanish together. What acts outside it, as `fork` does, is noted only in memory and in
/// checkpoints. Such a command cannot be sent again after a crash.
#ifndef SERVER_ROOM_DEDUP_H
#define SERVER_ROOM_DEDUP_H

#include "room/room.h"

/// For a client that is about to get its first Welcome.
void dedup_give_ticket(struct room *room, struct client *client);

/// Whether an earlier connection's step or job has to end first.
bool dedup_awaits_session(const struct room *room, const request *req);

/// Whether the command acts outside the world, while the store says that this run has ended. If the
/// room is not borrowed, and so stays after all, this writes the checkpoint that says otherwise.
bool dedup_awaits_checkpoint(struct room *room, const request *req);

/// Answers a command that is not to be executed, and returns true. Of a step that was interrupted,
/// it leaves the remaining ticks.
bool dedup_intercept(struct room *room, request *req);

/// For a step, a job or a replacement of the world, before it begins.
void dedup_note_start(struct room *room, const request *req);

/// The note that goes into the record of a change, or NULL if none is needed. It lies in the
/// request's memory. `ticks_left` is for a step that was interrupted.
const msg_SessionNote *dedup_make_note(const struct room *room, request *req, msg_Reply reply,
                                       uint32_t ticks_left);

/// For once that is recorded. Takes NULL too.
void dedup_keep_note(struct room *room, const msg_SessionNote *note);

/// For a command that was executed, and has no record of its own.
void dedup_note_end(struct room *room, request *req, msg_Reply reply);

#endif
