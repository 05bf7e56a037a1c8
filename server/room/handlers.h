/// Executes a command. Those that need more than a world have their handlers here: they use the
/// room, its clients or the registry. sim/commands.c has the table of all commands.
#ifndef SERVER_ROOM_HANDLERS_H
#define SERVER_ROOM_HANDLERS_H

#include "room/room.h"

/// Leaves the result in the context's reply. If it fails, nothing has changed. It does not run the
/// ticks of a `step`. A command that spans worlds adds what it waits for to the request's job.
bool execute_command(struct room *room, request *req, command_context *context);

/// For a command that runs in the background, with no room's lock. It finishes the request's job,
/// perhaps later and on another thread.
void execute_in_background(server_context *server, const char *world_name, request *req);

#endif
