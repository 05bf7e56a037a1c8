/// Acts on, steps, resets and observes many worlds for one request.
///
/// It borrows their rooms, so that nothing else changes them meanwhile, and shares those among
/// tasks. The tasks first check all worlds and build the ones to be reset, and only then change
/// any. A room is locked for a short turn at a time, and in between serves whoever only reads.
#ifndef SERVER_ROOM_LOCKSTEP_H
#define SERVER_ROOM_LOCKSTEP_H

#include "room/room.h"

/// It finishes the request's job, once that holds its reply or its refusal.
void lockstep_start(server_context *server, request *req);

#endif
