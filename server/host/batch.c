#include "host/batch.h"

#include "host/command_table.h"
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
        if (!command_for(message)->apply(&context, message))
            return blame(batch, i, context.convert.why);
        if (replies)
            replies[i] = context.reply;
    }
    return true;
}

/// Fails if more of the world than some named bodies has a say in whether the batch is accepted.
static bool list_subjects(const command_context *context, const msg_Batch *batch, uint32_list *ids)
{
    for (size_t i = 0; i < batch->commands.count; i++) {
        const msg_ClientMessage *message = &batch->commands.items[i];
        const command *kind = command_for(message);
        if (!kind->local)
            return false;
        if (kind->subject)
            memcpy(LIST_APPEND(*ids, context->convert.memory),
                   (const char *)message + kind->subject, sizeof(uint32_t));
    }
    return rw_world_counts(context->world->physics).bodies + batch->commands.count <= RW_MAX_BODIES;
}

static bool rehearse(const command_context *context, const msg_Batch *batch)
{
    uint32_list subjects = {0};
    bool local = list_subjects(context, batch, &subjects);
    world stand_in;
    if (!world_stand_in(&stand_in, context->world, local ? &subjects : NULL, context->convert.why))
        return false;
    bool ok =
        apply_each((command_context){.world = &stand_in, .convert = context->convert}, batch, NULL);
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
