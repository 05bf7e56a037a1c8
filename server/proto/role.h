/// The roles' names and order. Their numbers are stored, and say nothing of that order.
#ifndef SERVER_PROTO_ROLE_H
#define SERVER_PROTO_ROLE_H

#include "messages.h"

enum {
    ROLE_COUNT = msg_Role_DRIVER + 1,
};

/// By msg_Role, and ending with NULL. No role is "none".
extern const char *const role_names[];

/// NO_ROLE if there is none of that name.
msg_Role role_named(span name);

/// Whether `role` may do all that `least` may.
bool role_includes(msg_Role role, msg_Role least);

/// Whether its clients hold things in a world, bodies or a seat, under their identity.
static inline bool role_is_owner(msg_Role role)
{
    return role == msg_Role_DRIVER || role == msg_Role_PLAYER;
}

#endif
