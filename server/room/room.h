/// A world that runs in real time, in turns on a pool's threads.
#ifndef SERVER_ROOM_ROOM_H
#define SERVER_ROOM_ROOM_H

#include "room/context.h"
#include "room/state.h"
#include "store/journal.h"

/// How long a turn goes on taking up new work, before the clock and other worlds get theirs.
#define TURN_LENGTH (2 * MILLISECOND)

struct registry;

/// What a host is started with, beside its world.
typedef struct lodging {
    scheduler *threads;
    struct registry *worlds;
    venue *venue;
    journal_writer *journal_writer; ///< NULL if there is no store
} lodging;

/// Takes over the production and starts its clock. The host is the pool's. It ends once its inbox
/// is closed and its last client has left. `stored` and `saved` are as `last` and `saved` of
/// journal_open.
struct room *host_start(const lodging *place, const char *name, struct sim taken, uint64_t stored,
                        wait_group *saved);

/// The same for a replica, which is in no registry and is never stored. It is empty until a
/// peer has brought it a checkpoint.
struct room *room_start_replica(const lodging *place, const char *name);

/// For once the pool has stopped: the first before the journal_writer stops, and the second after.
void host_save(struct room *stopped);
void host_send_last_replies(struct room *stopped);

stage *host_stage(struct room *running);

inbox *room_inbox(struct room *running);

/// Fails if the world is lent already. Until it is given back, it lasts even if it is deleted, and
/// commands that would change it wait.
bool host_borrow(struct room *running);

/// Between these two the borrower has the stage to itself. They wait for a turn that is under way.
stage *host_enter(struct room *borrowed);
void host_leave(struct room *borrowed);

// These two are for one who has entered.

void host_give_back(struct room *borrowed);

/// Whether a client's `step` is under way.
bool host_is_stepping(const struct room *entered);

#endif
