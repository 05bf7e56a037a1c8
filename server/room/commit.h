/// The one way by which a room's world changes between ticks, and by which it is replaced.
#ifndef SERVER_ROOM_COMMIT_H
#define SERVER_ROOM_COMMIT_H

#include "room/room.h"

/// A command that is to be applied, and where it comes from.
typedef struct change {
    /// For a schedule, its batch. NULL releases the drag joints and the seat of the context's
    /// sender.
    const msg_ClientMessage *command;
    request *req;            ///< if a client has just sent it
    const schedule_ref *due; ///< if it is a schedule, which is recorded even if it is refused
    bool is_refused;         ///< already, for the reason in the context's failure
    bool defers_broadcast;   ///< to the caller, who gathers several in the context's Changes
} change;

/// Applies a change through sim/, hands its record to the journal, the recording and the replicas,
/// and sends the context's Changes to the clients. The caller replies.
bool room_commit(struct room *room, command_context *context, change what);

/// For a replay and a replica: applies what another room has committed, as apply_record does.
bool room_apply_record(struct room *room, const msg_Record *record, arena *memory, failure *why);

/// Removes the drag joints of a client that has left, and empties its seat.
void room_release_client(struct room *room, uint32_t client_id);

/// The same for all clients that are not there, as after a restart.
void room_release_orphans(struct room *room);

/// Tells the senders that what they scheduled will not happen.
void room_drop_schedules(struct room *room, const char *reason);

/// Takes over the first sim of a room that has none yet.
void room_install(struct room *room, struct sim sim);

/// Puts another sim in the place of the room's, and drops what was scheduled. Drivers keep their
/// seats, if it has those.
void room_replace(struct room *room, struct sim sim);

/// The same with a world from sim_load_origin, which gets the old one's pace. It leaves `fresh`
/// empty.
void room_reset(struct room *room, world *fresh);

#endif
