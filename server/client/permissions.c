#include "client/permissions.h"

#include "sim/commands.h"

static bool refuse_confined(failure *why)
{
    return fail(why, FAILURE_FORBIDDEN, "this client is confined to its own world");
}

static bool check_kind(const permissions *granted, const command *kind, failure *why)
{
    if (!role_includes(granted->role, kind->role))
        return fail(why, FAILURE_FORBIDDEN, "needs the role %s, but this client's is %s",
                    role_names[kind->role], role_names[granted->role]);
    return !(granted->confined && kind->spans_worlds) || refuse_confined(why);
}

static bool check_stays_in(const char *world_name, string_list worlds, failure *why)
{
    for (size_t i = 0; i < worlds.count; i++) {
        if (strcmp(worlds.items[i], world_name) != 0)
            return refuse_confined(why) || failure_within_item(why, "worlds", i);
    }
    return true;
}

bool authorize(const permissions *granted, const char *world_name, const msg_ClientMessage *message,
               failure *why)
{
    if (!check_kind(granted, command_for(message), why))
        return false;
    msg_Batch inner = commands_within(message);
    for (size_t i = 0; i < inner.commands.count; i++) {
        if (!check_kind(granted, command_for(&inner.commands.items[i]), why))
            return batch_blame(&inner, i, why);
    }
    return !granted->confined || message->which_command != msg_ClientMessage_lockstep_tag ||
           check_stays_in(world_name, message->lockstep.worlds, why);
}

string_list list_forbidden(const permissions *granted, arena *memory)
{
    string_list names = {0};
    failure unused;
    for (size_t i = 0; i < msg_ClientMessage_schema.field_count; i++) {
        const field_schema *field = &msg_ClientMessage_schema.fields[i];
        msg_ClientMessage message = {.which_command = field->number};
        if (field->number != msg_ClientMessage_seq_tag &&
            field->number != msg_ClientMessage_answered_tag &&
            !check_kind(granted, command_for(&message), &unused))
            *LIST_APPEND(names, memory) = field->json_name;
    }
    return names;
}
