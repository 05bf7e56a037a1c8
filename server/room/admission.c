#include "room/admission.h"

#include "room/commands.h"

static bool refuse_confined(failure *why)
{
    return fail(why, FAILURE_FORBIDDEN, "this client is confined to its own world");
}

static bool check_kind(const permissions *granted, const command *kind, failure *why)
{
    if (kind->role == msg_Role_NO_ROLE)
        return fail(why, FAILURE_FORBIDDEN, "no role may send it");
    if (granted->role < kind->role)
        return fail(why, FAILURE_FORBIDDEN, "needs the role %s, but this client's is %s",
                    role_names[kind->role], role_names[granted->role]);
    return !(granted->confined && kind->spans_worlds) || refuse_confined(why);
}

/// Whatever is nested deeper is refused by batch_check.
static msg_Batch commands_within(const msg_ClientMessage *message)
{
    const msg_Schedule *plan = &message->schedule;
    if (message->which_command == msg_ClientMessage_schedule_tag)
        return (msg_Batch){.commands = {plan->commands.items, plan->commands.count}};
    return message->which_command == msg_ClientMessage_batch_tag ? message->batch : (msg_Batch){0};
}

static bool check_stays_in(const char *world_name, const msg_Lockstep *orders, failure *why)
{
    for (size_t i = 0; i < orders->worlds.count; i++) {
        if (strcmp(orders->worlds.items[i], world_name) != 0)
            return refuse_confined(why) || failure_within_item(why, "worlds", i);
    }
    return true;
}

bool check_rights(const permissions *granted, const char *world_name,
                  const msg_ClientMessage *message, failure *why)
{
    if (!check_kind(granted, command_for(message), why))
        return false;
    msg_Batch inner = commands_within(message);
    for (size_t i = 0; i < inner.commands.count; i++) {
        const msg_ClientMessage *each = &inner.commands.items[i];
        if (!check_kind(granted, command_for(each), why))
            return failure_within(why, command_name(each)) ||
                   failure_within_item(why, "commands", i);
    }
    return !granted->confined || message->which_command != msg_ClientMessage_lockstep_tag ||
           check_stays_in(world_name, &message->lockstep, why);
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

#define ENABLES(change) ((change).has_disabled && !(change).disabled)

static bool takes_memory_itself(const msg_ClientMessage *message)
{
    switch (message->which_command) {
    case msg_ClientMessage_change_body_tag:
        return message->change_body.which_shape != 0 || ENABLES(message->change_body);
    case msg_ClientMessage_change_soft_tag:
        return ENABLES(message->change_soft);
    case msg_ClientMessage_change_joint_tag:
        return ENABLES(message->change_joint);
    case msg_ClientMessage_reset_tag:
        return message->reset.has_scene;
    default:
        return command_for(message)->takes_memory;
    }
}

bool takes_memory(const msg_ClientMessage *message)
{
    msg_Batch inner = commands_within(message);
    bool takes = takes_memory_itself(message);
    for (size_t i = 0; !takes && i < inner.commands.count; i++)
        takes = takes_memory_itself(&inner.commands.items[i]);
    return takes;
}
