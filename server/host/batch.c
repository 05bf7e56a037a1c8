#include "host/batch.h"

#include "host/command_table.h"
#include "world/guards.h"
#include "world/stand_in.h"

static bool blame(const msg_Batch *batch, size_t index, failure *why)
{
    failure_within(why, command_name(&batch->commands.items[index]));
    return failure_within_item(why, "commands", index);
}

bool batch_check(const msg_Batch *batch, failure *why)
{
    if (!check_count(why, "commands", batch->commands.count, MAX_BATCH_COMMANDS))
        return false;
    for (size_t i = 0; i < batch->commands.count; i++) {
        if (!command_for(&batch->commands.items[i])->apply) {
            fail(why, FAILURE_INVALID, "is not one of the commands that can be batched");
            return blame(batch, i, why);
        }
    }
    return true;
}

/// `replies` may be NULL.
static bool apply_each(command_context context, const msg_Batch *batch, msg_Reply *replies)
{
    for (size_t i = 0; i < batch->commands.count; i++) {
        const msg_ClientMessage *message = &batch->commands.items[i];
        context.reply =
            (msg_Reply){.seq = message->seq, .tick = rw_world_tick(context.world->physics)};
        if (!check_time(&context) || !command_for(message)->apply(&context, message))
            return blame(batch, i, context.convert.why);
        if (replies)
            replies[i] = context.reply;
    }
    return true;
}

/// Fails for a joint that refers to a body by name, since any body might have that name too.
static bool list_joined(const msg_Joint *joint, cast *named, arena *memory)
{
    *LIST_APPEND(named->bodies, memory) = joint->body;
    *LIST_APPEND(named->bodies, memory) = joint->base;
    return span_of(joint->body_name).size + span_of(joint->base_name).size == 0;
}

/// Fails if more of the world than some bodies and joints has a say in whether the batch is
/// accepted.
static bool list_subjects(const command_context *context, const msg_Batch *batch, cast *named)
{
    arena *memory = context->convert.memory;
    for (size_t i = 0; i < batch->commands.count; i++) {
        const msg_ClientMessage *message = &batch->commands.items[i];
        const command *kind = command_for(message);
        bool attaches = message->which_command == msg_ClientMessage_change_soft_tag &&
                        message->change_soft.attach.count > 0;
        if (!kind->local || attaches)
            return false;
        const char *fields = (const char *)message;
        if (kind->subject)
            memcpy(LIST_APPEND(named->bodies, memory), fields + kind->subject, sizeof(uint32_t));
        if (kind->joint_id)
            cast_joint(named, context->world, *(const uint32_t *)(fields + kind->joint_id), memory);
        if (kind->joint && !list_joined((const msg_Joint *)(fields + kind->joint), named, memory))
            return false;
    }
    const rw_world *physics = context->world->physics;
    return rw_world_counts(physics).bodies + batch->commands.count <= RW_MAX_BODIES &&
           rw_world_list_joints(physics, 0, NULL) + batch->commands.count <= RW_MAX_JOINTS;
}

static bool rehearse(const command_context *context, const msg_Batch *batch)
{
    cast subjects = {0};
    bool local = list_subjects(context, batch, &subjects);
    world stand_in;
    if (!world_stand_in(&stand_in, context->world, local ? &subjects : NULL, context->convert.why))
        return false;
    command_context trial = {.world = &stand_in,
                             .convert = context->convert,
                             .sender = context->sender,
                             .player = context->player,
                             .limits = context->limits};
    start_timing(&trial);
    bool ok = apply_each(trial, batch, NULL);
    world_free(&stand_in);
    return ok;
}

bool batch_apply(command_context *context, const msg_Batch *batch)
{
    size_t count = batch->commands.count;
    if (!batch_check(batch, context->convert.why) || (count > 1 && !rehearse(context, batch)))
        return false;
    context->reply.which_result = msg_Reply_batch_tag;
    return apply_each(*context, batch,
                      LIST_EXTEND(context->reply.batch.replies, count, context->convert.memory));
}
