/// Decides what becomes of the commands of a client that names a session, which may send one twice.
///
/// What changes the world is noted in the same entry of the journal as the change, so the two last
/// or vanish together. What acts outside it, as an errand does, is noted only in memory and in
/// checkpoints. Such a command cannot be sent again after a crash.
#ifndef SERVER_ROOM_DEDUP_H
#define SERVER_ROOM_DEDUP_H

#include "room/state.h"

/// For a client that is about to get its first Welcome.
void resending_give_ticket(stage *self, struct client *newcomer);

/// Whether an earlier connection's step or errand has to end first.
bool resending_must_wait(const stage *self, const request *asked);

/// Whether the command acts outside the world, while the store says that this run has ended. If the
/// world `stays` after all, this sees to it that the store will say otherwise.
bool resending_awaits_reopening(stage *self, const request *asked, bool stays);

/// Answers a command that is not to be performed, and returns true. Of a step that was broken off,
/// it leaves the remaining ticks.
bool resending_intercept(stage *self, request *asked);

/// For a step, an errand or a replacement of the world, before it begins.
void resending_note_start(stage *self, const request *asked);

/// Records a command that was accepted, with the note of its reply if it needs one.
void resending_record(stage *self, const request *asked, msg_Reply reply);

/// For a step whose ticks have ended, with `ticks_left` if they were broken off. It records them.
void resending_record_step(stage *self, const request *asked, msg_Reply reply, uint32_t ticks_left);

/// For any other command that has been performed, and for one that this has refused.
void resending_note_end(stage *self, const request *asked, msg_Reply reply);

#endif
