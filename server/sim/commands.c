#include "sim/commands.h"

#include <inttypes.h>
#include <stdlib.h>

#include "sim/checks.h"
#include "sim/handlers.h"

static command_handler apply_batch, apply_schedule, apply_cancel, check_step, do_nothing;

#define COMMAND(name) [msg_ClientMessage_##name##_tag]
#define VIEWER .role = msg_Role_VIEWER
#define DRIVER .role = msg_Role_DRIVER
#define PLAYER .role = msg_Role_PLAYER
#define ADMIN .role = msg_Role_ADMIN
#define CHANGE(function) .handler = (function), .is_recorded = true, .is_batchable = true

static const command commands[] = {
    COMMAND(spawn) = {PLAYER, CHANGE(apply_spawn), .takes_memory = true},
    COMMAND(impulse) = {PLAYER, CHANGE(apply_impulse)},
    COMMAND(set_layer) = {PLAYER, CHANGE(apply_set_layer)},
    COMMAND(change_body) = {PLAYER, CHANGE(apply_change_body)},
    COMMAND(remove) = {PLAYER, CHANGE(apply_remove)},
    COMMAND(add_joint) = {PLAYER, CHANGE(apply_add_joint), .takes_memory = true},
    COMMAND(change_joint) = {PLAYER, CHANGE(apply_change_joint)},
    COMMAND(remove_joint) = {PLAYER, CHANGE(apply_remove_joint)},
    COMMAND(spawn_soft) = {PLAYER, CHANGE(apply_spawn_soft), .takes_memory = true},
    COMMAND(change_soft) = {PLAYER, CHANGE(apply_change_soft)},
    COMMAND(input) = {DRIVER, CHANGE(apply_input)},
    COMMAND(add_seat) = {ADMIN, CHANGE(apply_add_seat), .takes_memory = true},
    COMMAND(remove_seat) = {ADMIN, CHANGE(apply_remove_seat)},
    COMMAND(set_data) = {ADMIN, CHANGE(apply_set_data)},
    COMMAND(add_layer) = {ADMIN, CHANGE(apply_add_layer), .takes_memory = true},
    COMMAND(set_layer_rule) = {ADMIN, CHANGE(apply_set_layer_rule)},
    COMMAND(set_material) = {ADMIN, CHANGE(apply_set_material), .takes_memory = true},
    COMMAND(set_material_pair) = {ADMIN, CHANGE(apply_set_material_pair)},
    COMMAND(set_gravity) = {ADMIN, CHANGE(apply_set_gravity)},
    COMMAND(pause) = {ADMIN, CHANGE(apply_pause), .sets_only_pace = true},
    COMMAND(set_speed) = {ADMIN, CHANGE(apply_set_speed), .sets_only_pace = true},

    COMMAND(sit) = {DRIVER, .handler = apply_sit, .is_recorded = true},
    COMMAND(batch) = {PLAYER, .handler = apply_batch, .is_recorded = true},
    COMMAND(schedule) = {PLAYER, .handler = apply_schedule, .is_recorded = true,
                         .takes_memory = true},
    COMMAND(cancel) = {PLAYER, .handler = apply_cancel, .is_recorded = true},
    COMMAND(step) = {ADMIN, .handler = check_step, .is_step = true, .returns_state = true},

    COMMAND(get_state) = {VIEWER, .handler = do_nothing, .returns_state = true},
    COMMAND(get_scene) = {VIEWER, .handler = query_scene},
    COMMAND(inspect) = {VIEWER, .handler = query_inspect},
    COMMAND(ray_cast) = {VIEWER, .handler = query_ray_cast},
    COMMAND(ray_casts) = {VIEWER, .handler = query_ray_casts},
    COMMAND(shape_cast) = {VIEWER, .handler = query_shape_cast},
    COMMAND(overlap) = {VIEWER, .handler = query_overlap},
    COMMAND(ping) = {VIEWER, .handler = do_nothing},
    // client_submit takes all but one that is padded to a large size.
    COMMAND(ack) = {VIEWER, .handler = do_nothing, .has_no_reply = true},

    // room/handlers.c has the handlers of these.
    COMMAND(subscribe) = {VIEWER},
    COMMAND(follow) = {VIEWER},
    COMMAND(set_name) = {VIEWER},
    COMMAND(say) = {DRIVER, .reaches_clients = true},
    COMMAND(resend) = {VIEWER},
    COMMAND(reset) = {ADMIN, .replaces_world = true},
    COMMAND(save) = {ADMIN},
    COMMAND(restore) = {ADMIN, .replaces_world = true, .takes_memory = true},
    COMMAND(fork) = {ADMIN, .spans_worlds = true, .takes_memory = true},
    COMMAND(create_world) = {ADMIN, .spans_worlds = true, .takes_memory = true,
                             .runs_in_background = true},
    COMMAND(list_worlds) = {VIEWER},
    COMMAND(delete_world) = {ADMIN, .spans_worlds = true},
    COMMAND(lockstep) = {ADMIN, .runs_in_background = true},
    COMMAND(create_token) = {ADMIN, .runs_in_background = true, .returns_secret = true},
};

const command *command_for(const msg_ClientMessage *message)
{
    static const command unknown = {VIEWER};
    size_t tag = message->which_command;
    bool is_known = tag < COUNT_OF(commands) && commands[tag].role != msg_Role_NO_ROLE;
    return is_known ? &commands[tag] : &unknown;
}

const char *command_name(const msg_ClientMessage *message)
{
    const field_schema *field = schema_field(&msg_ClientMessage_schema, message->which_command);
    return field ? field->json_name : "";
}

#define TICK_OF(query) (*tick = (query).tick, (query).has_tick)

bool query_names_tick(const msg_ClientMessage *message, uint64_t *tick)
{
    switch (message->which_command) {
    case msg_ClientMessage_ray_cast_tag:
        return TICK_OF(message->ray_cast);
    case msg_ClientMessage_ray_casts_tag:
        return TICK_OF(message->ray_casts);
    case msg_ClientMessage_shape_cast_tag:
        return TICK_OF(message->shape_cast);
    case msg_ClientMessage_overlap_tag:
        return TICK_OF(message->overlap);
    default:
        return false;
    }
}

/// A caller that has the query's tick has gone back to it.
static bool check_query_tick(const command_context *context, const msg_ClientMessage *message)
{
    uint64_t tick = 0, now = rw_world_tick(context->world->physics);
    return !query_names_tick(message, &tick) || tick == now ||
           fail_field(context->convert.why, "tick",
                      "is %" PRIu64 ", but the world is at tick %" PRIu64 "%s", tick, now,
                      tick > now
                          ? ""
                          : ", and only a daemon keeps the past of a scene that has a \"history\"");
}

bool command_apply(command_context *context, const msg_ClientMessage *message)
{
    const command *kind = command_for(message);
    if (kind->is_batchable)
        return world_apply(context, kind->handler, message);
    if (kind->handler)
        return check_query_tick(context, message) && kind->handler(context, message);
    if (message->which_command)
        return fail_unsupported(context->convert.why, "");
    return fail(context->convert.why, FAILURE_INVALID,
                "the message holds no command that this server knows");
}

msg_Batch commands_within(const msg_ClientMessage *message)
{
    const msg_Schedule *schedule = &message->schedule;
    if (message->which_command == msg_ClientMessage_schedule_tag)
        return (msg_Batch){.commands = {schedule->commands.items, schedule->commands.count}};
    return message->which_command == msg_ClientMessage_batch_tag ? message->batch : (msg_Batch){0};
}

#define ENABLES(change) ((change).has_disabled && !(change).disabled)

static bool takes_memory_itself(const msg_ClientMessage *message)
{
    switch (message->which_command) {
    case msg_ClientMessage_change_body_tag:
        return message->change_body.which_shape != 0 || ENABLES(message->change_body) ||
               span_of(message->change_body.data).size > 0;
    case msg_ClientMessage_change_soft_tag:
        return ENABLES(message->change_soft) || span_of(message->change_soft.data).size > 0;
    case msg_ClientMessage_change_joint_tag:
        return ENABLES(message->change_joint);
    case msg_ClientMessage_reset_tag:
        return reset_gives_scene(&message->reset);
    default:
        return command_for(message)->takes_memory;
    }
}

/// Whatever is nested deeper is refused by batch_check.
bool command_takes_memory(const msg_ClientMessage *message)
{
    msg_Batch inner = commands_within(message);
    bool takes = takes_memory_itself(message);
    for (size_t i = 0; !takes && i < inner.commands.count; i++)
        takes = takes_memory_itself(&inner.commands.items[i]);
    return takes;
}

bool batch_blame(const msg_Batch *batch, size_t index, failure *why)
{
    failure_within(why, command_name(&batch->commands.items[index]));
    return failure_within_item(why, "commands", index);
}

bool batch_check(const msg_Batch *batch, failure *why)
{
    if (!check_count(why, "commands", batch->commands.count, MAX_BATCH_COMMANDS))
        return false;
    for (size_t i = 0; i < batch->commands.count; i++) {
        if (!command_for(&batch->commands.items[i])->is_batchable) {
            fail(why, FAILURE_INVALID, "is not one of the commands that can be batched");
            return batch_blame(batch, i, why);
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
        if (!check_time(&context) || !command_apply(&context, message))
            return batch_blame(batch, i, context.convert.why);
        replies[i] = context.reply;
    }
    return true;
}

/// Applies all of the commands, or none.
static bool apply_batch(command_context *context, const msg_ClientMessage *message)
{
    const msg_Batch *batch = &message->batch;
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

static bool apply_schedule(command_context *context, const msg_ClientMessage *message)
{
    const msg_Schedule *schedule = &message->schedule;
    failure *why = context->convert.why;
    uint64_t now = rw_world_tick(context->world->physics);
    if (!schedule->which_when)
        return fail(why, FAILURE_INVALID, "give a \"tick\" or a \"delay\"");
    uint64_t tick =
        schedule->which_when == msg_Schedule_tick_tag ? schedule->tick : now + schedule->delay;
    if (tick < now)
        return fail_field(why, "tick", "is %" PRIu64 ", but the world is at tick %" PRIu64, tick,
                          now);
    msg_Batch batch = commands_within(message);
    if (!batch_check(&batch, why))
        return false;
    uint32_t limit = context->limits ? context->limits->schedules : MAX_SCHEDULES;
    scheduled_batch *added =
        schedule_add(&context->world->schedules, tick, &batch, context->player, limit, why);
    if (!added)
        return false;
    added->ref =
        (schedule_ref){added->ref.id, context->sender, message->seq, context->reply_encoding};
    context->reply = (msg_Reply){.which_result = msg_Reply_id_tag, .id = added->ref.id};
    return true;
}

static bool apply_cancel(command_context *context, const msg_ClientMessage *message)
{
    uint32_t id = message->cancel;
    failure *why = context->convert.why;
    const scheduled_batch *found = schedule_find(&context->world->schedules, id);
    if (!found)
        return fail(why, FAILURE_NOT_FOUND, "no schedule %u is waiting", id);
    if (context->player && strcmp(context->player, found->player) != 0)
        return fail(why, FAILURE_FORBIDDEN, "the schedule %u is somebody else's", id);
    context->cancelled = found->ref;
    free(schedule_take(&context->world->schedules, id));
    return true;
}

static bool check_step(command_context *context, const msg_ClientMessage *message)
{
    failure *why = context->convert.why;
    if (!context->world->paused)
        return fail(why, FAILURE_INVALID, "the world is running; pause it first");
    if (message->step.ticks <= MAX_STEP_TICKS)
        return true;
    fail(why, FAILURE_LIMIT, "must be at most %d, but is %u", MAX_STEP_TICKS, message->step.ticks);
    return failure_within(why, "ticks");
}

static bool do_nothing(command_context *context, const msg_ClientMessage *message)
{
    (void)context;
    (void)message;
    return true;
}
