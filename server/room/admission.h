/// Whether a client may send a command at all, by the command table. Who may act on which body is
/// for the command itself to check.
#ifndef SERVER_ROOM_ADMISSION_H
#define SERVER_ROOM_ADMISSION_H

#include "client/client.h"

/// `world_name` is that of the sender's world. It looks into batches, schedules and locksteps too.
bool check_rights(const permissions *granted, const char *world_name,
                  const msg_ClientMessage *message, failure *why);

/// The commands that are refused whatever they hold, by their keys in JSON.
string_list list_forbidden(const permissions *granted, arena *memory);

/// Whether the command, or one inside it, may leave the process larger.
bool takes_memory(const msg_ClientMessage *message);

#endif
