#include "sim/batch.h"

#include "room/commands.h"
#include "sim/checks.h"
#include "sim/transaction.h"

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

static bool apply_each(command_context context, const msg_Batch *batch, msg_Reply *replies)
{
    start_timing(&context);
    for (size_t i = 0; i < batch->commands.count; i++) {
        const msg_ClientMessage *message = &batch->commands.items[i];
        context.reply =
            (msg_Reply){.seq = message->seq, .tick = rw_world_tick(context.world->physics)};
        if (!check_time(&context) || !world_apply(&context, command_for(message)->apply, message))
            return blame(batch, i, context.convert.why);
        replies[i] = context.reply;
    }
    return true;
}

bool batch_apply(command_context *context, const msg_Batch *batch)
{
    size_t count = batch->commands.count;
    if (!batch_check(batch, context->convert.why))
        return false;
    context->reply.which_result = msg_Reply_batch_tag;
    msg_Reply *replies = LIST_EXTEND(context->reply.batch.replies, count, context->convert.memory);
    if (count <= 1)
        return apply_each(*context, batch, replies);
    transaction_begin(context->world);
    bool ok = apply_each(*context, batch, replies);
    if (!ok && context->changes)
        *context->changes = (msg_Changes){0};
    return transaction_end(context->world, ok);
}
