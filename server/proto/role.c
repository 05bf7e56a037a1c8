#include "proto/role.h"

const char *const role_names[] = {
    [msg_Role_NO_ROLE] = "none",  [msg_Role_VIEWER] = "viewer", [msg_Role_DRIVER] = "driver",
    [msg_Role_PLAYER] = "player", [msg_Role_ADMIN] = "admin",   [ROLE_COUNT] = NULL,
};

msg_Role role_named(span name)
{
    for (msg_Role role = msg_Role_VIEWER; role_names[role]; role++) {
        if (span_is(name, role_names[role]))
            return role;
    }
    return msg_Role_NO_ROLE;
}

bool role_includes(msg_Role role, msg_Role least)
{
    static const int ranks[ROLE_COUNT] = {
        [msg_Role_VIEWER] = 1, [msg_Role_DRIVER] = 2, [msg_Role_PLAYER] = 3, [msg_Role_ADMIN] = 4};
    return ranks[role] >= ranks[least];
}
