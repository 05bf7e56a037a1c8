/// A world that runs in real time, in turns on a pool's threads.
#ifndef SERVER_HOST_HOST_H
#define SERVER_HOST_HOST_H

#include "host/journal.h"
#include "host/stage.h"
#include "host/venue.h"

/// How long a turn goes on taking up new work, before the clock and other worlds get theirs.
#define TURN_LENGTH (2 * MILLISECOND)

typedef struct host host;
struct directory;

/// What a host is started with, beside its world.
typedef struct lodging {
    pool *threads;
    struct directory *worlds;
    venue *venue;
    scribe *scribe; ///< NULL if there is no store
} lodging;

/// Takes over the production and starts its clock. The host is the pool's. It ends once its inbox
/// is closed and its last guest has left. `stored` and `saved` are as `last` and `saved` of
/// journal_open.
host *host_start(const lodging *place, const char *name, production taken, uint64_t stored,
                 receipt *saved);

/// The same for a replica, which is in no directory and is never stored. It is empty until a
/// liaison has brought it a checkpoint.
host *host_start_replica(const lodging *place, const char *name);

/// For once the pool has stopped: the first before the scribe stops, and the second after.
void host_save(host *stopped);
void host_send_last_replies(host *stopped);

stage *host_stage(host *running);

inbox *host_inbox(host *running);

/// Fails if the world is lent already. Until it is given back, it lasts even if it is deleted, and
/// commands that would change it wait.
bool host_borrow(host *running);

/// Between these two the borrower has the stage to itself. They wait for a turn that is under way.
stage *host_enter(host *borrowed);
void host_leave(host *borrowed);

// These two are for one who has entered.

void host_give_back(host *borrowed);

/// Whether a guest's `step` is under way.
bool host_is_stepping(const host *entered);

#endif
