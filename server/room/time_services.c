/// The commands that say when things happen.
#include "room/services.h"

#include <inttypes.h>

#include "room/replies.h"
#include "sim/batch.h"

bool serve_step(call *asked, const msg_ClientMessage *message)
{
    if (!asked->context.world->paused)
        return fail(asked->why, FAILURE_INVALID, "the world is running; pause it first");
    if (message->step.ticks > MAX_STEP_TICKS) {
        fail(asked->why, FAILURE_LIMIT, "must be at most %d, but is %u", MAX_STEP_TICKS,
             message->step.ticks);
        return failure_within(asked->why, "ticks");
    }
    asked->ticks_owed = message->step.ticks;
    return true;
}

bool serve_batch(call *asked, const msg_ClientMessage *message)
{
    asked->changed_world = true;
    return batch_apply(&asked->context, &message->batch);
}

bool serve_schedule(call *asked, const msg_ClientMessage *message)
{
    const msg_Schedule *plan = &message->schedule;
    uint64_t now = rw_world_tick(asked->context.world->physics);
    if (!plan->which_when)
        return fail(asked->why, FAILURE_INVALID, "give a \"tick\" or a \"delay\"");
    uint64_t tick = plan->which_when == msg_Schedule_tick_tag ? plan->tick : now + plan->delay;
    if (tick < now)
        return fail_field(asked->why, "tick", "is %" PRIu64 ", but the world is at tick %" PRIu64,
                          tick, now);
    msg_Batch batch = {.commands = {plan->commands.items, plan->commands.count}};
    const command_context *context = &asked->context;
    uint32_t limit = context->limits ? context->limits->schedules : MAX_APPOINTMENTS;
    appointment *added =
        batch_check(&batch, asked->why)
            ? agenda_add(&asked->stage->agenda, tick, &batch, context->player, limit, asked->why)
            : NULL;
    if (!added)
        return false;
    added->sender = (return_address){context->sender, message->seq, asked->reply_encoding};
    asked->context.reply = (msg_Reply){.which_result = msg_Reply_id_tag, .id = added->id};
    return true;
}

bool serve_cancel(call *asked, const msg_ClientMessage *message)
{
    agenda *plans = &asked->stage->agenda;
    const char *player = asked->context.player;
    const appointment *found = agenda_find(plans, message->cancel);
    if (!found)
        return fail(asked->why, FAILURE_NOT_FOUND, "no schedule %u is waiting", message->cancel);
    if (player && strcmp(player, found->player) != 0)
        return fail(asked->why, FAILURE_FORBIDDEN, "the schedule %u is somebody else's", found->id);
    failure outcome;
    fail(&outcome, FAILURE_UNAVAILABLE, "it was cancelled");
    outbox_conclude(asked->stage, agenda_take(plans, found->id), (msg_Reply){0}, &outcome);
    return true;
}
