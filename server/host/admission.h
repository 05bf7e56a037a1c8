/// Whether a guest may send a command at all, by the command table. Who may act on which body is
/// for the command itself to check.
#ifndef SERVER_HOST_ADMISSION_H
#define SERVER_HOST_ADMISSION_H

#include "host/guest.h"

/// `world_name` is that of the sender's world. It looks into batches, schedules and locksteps too.
bool check_rights(const rights *granted, const char *world_name, const msg_ClientMessage *message,
                  failure *why);

/// The commands that are refused whatever they hold, by their keys in JSON.
string_list list_forbidden(const rights *granted, arena *memory);

/// Whether the command, or one inside it, may leave the process larger.
bool takes_memory(const msg_ClientMessage *message);

#endif
