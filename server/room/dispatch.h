/// Serves a world's requests between its ticks, each client's in order. One thread at a time.
#ifndef SERVER_ROOM_DISPATCH_H
#define SERVER_ROOM_DISPATCH_H

#include "room/state.h"

typedef struct dispatcher {
    stage *stage;
    inbox *inbox;
    struct registry *worlds;
    scheduler *threads;
    struct request_queue pending;
    struct request_queue held; ///< until a step, an errand or a loan has ended
    request *step;             ///< the command that ticks are being run for, or NULL
    uint32_t ticks_owed;
    atomic_bool lent;   ///< to a lockstep, so that nothing else may change the world
    bool awaits_return; ///< something was held for that reason
    bool deleted;
    uint64_t next_mending;       ///< of a broken journal
    uint64_t crowd_worked_until; ///< like a client's, for all who are not admins
    uint64_t next_rested;        ///< when a client that is held for having worked may go on, or 0
    uint64_t next_tick;          ///< which a Welcome should not delay, or 0
    bool door_is_shut;           ///< newcomers are held until dispatcher_open_door
} dispatcher;

void dispatcher_init(dispatcher *self, stage *served, inbox *source, struct registry *worlds,
                     scheduler *threads);

/// Drops the requests that are left, and tells nobody.
void dispatcher_destroy(dispatcher *self);

/// Takes in what has come to the inbox.
void dispatcher_collect(dispatcher *self);

bool dispatcher_has_work(const dispatcher *self);

/// Serves the next request, or runs the next tick of a step, or both.
void dispatcher_work(dispatcher *self);

/// Describing a world takes about as long as a tick, and every command outdates the description. So
/// while a world runs, newcomers that would delay it wait for this call. `next_tick` is when that
/// is due, or 0.
void dispatcher_open_door(dispatcher *self, uint64_t next_tick);

/// Refuses the step that is under way, if there is one.
void dispatcher_break_off_step(dispatcher *self, failure why);

/// For a deleted world with no work left. Returns whether all have gone.
bool dispatcher_send_guests_away(dispatcher *self);

#endif
