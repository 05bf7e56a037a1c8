/// Acts on, steps, resets and observes many worlds for one request.
///
/// It borrows them, so that nothing else changes them meanwhile, and shares them among tasks. Those
/// first check all worlds and build the ones to be reset, and only then change any. A world is
/// locked for a short turn at a time, between which it goes on serving whoever only looks.
#ifndef SERVER_ROOM_LOCKSTEP_H
#define SERVER_ROOM_LOCKSTEP_H

#include "room/errand.h"

enum {
    MAX_LOCKSTEP_TICKS = 1000000,
};

/// Ends with errand_finish, when the request holds its reply or its refusal.
void lockstep_start(scheduler *threads, struct registry *worlds, request *asked);

#endif
