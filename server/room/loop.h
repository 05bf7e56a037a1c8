/// A room's life: its start, its turns on the scheduler's threads, its clock and its end.
#ifndef SERVER_ROOM_LOOP_H
#define SERVER_ROOM_LOOP_H

#include "room/registry.h"

/// What a registry needs to run rooms in real time. Such a room belongs to the scheduler, and ends
/// once its inbox is closed and its last client has left.
extern const room_ops room_loop_ops;

/// Starts a replica, which is in no registry and is never stored. It is empty until a peer has
/// brought it a checkpoint.
struct room *room_start_replica(server_context *server, const char *name);

/// A room with no thread and no clock, which its caller steps with room_tick and then frees.
struct room *room_create_headless(const char *name, room_def def);

void room_free(struct room *room);

#endif
