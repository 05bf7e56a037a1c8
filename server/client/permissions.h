/// Whether a client may send a command at all, by the command table. Who may act on which body is
/// for the command itself to check, with sim/checks.h.
#ifndef SERVER_CLIENT_PERMISSIONS_H
#define SERVER_CLIENT_PERMISSIONS_H

#include "base/failure.h"
#include "proto/message.h"

/// What a client has been granted.
typedef struct permissions {
    msg_Role role;
    bool confined; ///< to the world that it joins
    /// Who it is: the id of its token, unless that is shared. A driver or a player without one is
    /// given one of its own, which starts with "~".
    char identity[MAX_IDENTITY_BYTES + 1];
    char only_seat[MAX_SEAT_NAME_BYTES + 1]; ///< empty for any
    int64_t expires;                         ///< in seconds since 1970, or 0 for never
} permissions;

/// Under which it holds bodies, a seat and sessions. Empty for a viewer and an admin.
static inline const char *owner_identity(const permissions *granted)
{
    return role_is_owner(granted->role) ? granted->identity : "";
}

/// `world_name` is that of the sender's world. It looks into batches, schedules and locksteps too.
bool authorize(const permissions *granted, const char *world_name, const msg_ClientMessage *message,
               failure *why);

/// The commands that are refused whatever they hold, by their keys in JSON.
string_list list_forbidden(const permissions *granted, arena *memory);

#endif
