#include "script.h"

#include "base/thread.h"
#include "fuzz.h"
#include "proto/protobuf.h"
#include "room/handlers.h"
#include "room/tick.h"
#include "sim/actions.h"
#include "sim/commands.h"

static const world_limits tight_limits = {.bodies = 6,
                                          .joints = 6,
                                          .contacts = 8,
                                          .hull_points = 8,
                                          .soft_nodes = 40,
                                          .schedules = 2,
                                          .cpu_time = thread_time};

bool script_begin(trial *self, const msg_Batch *script, FILE *recording, failure *why)
{
    if (script->commands.count == 0 ||
        script->commands.items[0].which_command != msg_ClientMessage_create_world_tag)
        return fail(why, FAILURE_INVALID, "the first command must be createWorld");
    const msg_CreateWorld *given = &script->commands.items[0].create_world;
    struct sim loaded;
    if ((given->dimension && !check_dimension(given->dimension, why)) ||
        !sim_load(&loaded, &given->scene, (world_options){.dimension = given->dimension}, why))
        return false;
    loaded.world.paused = true;
    trial_begin(self, (room_def){loaded, .recording = recording});
    return true;
}

/// As room/dispatch.c does it, but with no thread.
static bool perform(trial *self, const msg_ClientMessage *message, failure *why)
{
    request req = {.sender = self->client, .message = *message};
    msg_Changes changes = {0};
    command_context context = world_context(&self->room->sim.world, &changes, &req.memory, why);
    context.sender = self->client->id;
    if (message->seq % 2) {
        context.player = message->seq % 4 == 1 ? "a" : "b";
        context.limits = &tight_limits;
    }
    bool ok = execute_command(self->room, &req, &context);
    REQUIRE(ok || protobuf_is_empty(&msg_Changes_schema, &changes), "a refusal has changes: %s",
            failure_describe(why).text);
    if (ok) {
        client_send(self->client, SERVER_MESSAGE(reply, context.reply));
        room_apply_due(self->room);
        trial_tick(self, command_for(message)->is_step ? message->step.ticks : 0);
    }
    arena_free(&req.memory);
    return ok;
}

/// This world's part in a lockstep. Actions that pass the check must all be accepted.
static bool take_part(trial *self, const msg_Lockstep *lockstep, failure *why)
{
    world *played = &self->room->sim.world;
    const msg_Actions *actions = &lockstep->actions;
    if (lockstep->worlds.count == 0)
        return fail(why, FAILURE_INVALID, "names no world");
    if (!lockstep_check(lockstep, played->dimension, why) ||
        !actions_check(played, actions, 0, why))
        return false;
    for (size_t i = 0; i < action_count(actions); i++) {
        msg_ClientMessage action = action_at(actions, played->dimension, 0, i);
        REQUIRE(perform(self, &action, why), "a checked action is refused: %s",
                failure_describe(why).text);
    }
    trial_tick(self, lockstep->ticks);
    return true;
}

bool script_obey(trial *self, const msg_ClientMessage *message, failure *why)
{
    switch (message->which_command) {
    case msg_ClientMessage_lockstep_tag:
        return take_part(self, &message->lockstep, why);
    case msg_ClientMessage_save_tag:
    case msg_ClientMessage_fork_tag:
        trial_require_sound(self);
        return true;
    case msg_ClientMessage_create_world_tag:
    case msg_ClientMessage_list_worlds_tag:
    case msg_ClientMessage_delete_world_tag:
        return fail(why, FAILURE_UNAVAILABLE, "there are no other worlds");
    default:
        return perform(self, message, why);
    }
}

bool script_play(trial *self, const msg_Batch *script, FILE *recording)
{
    failure why;
    if (!script_begin(self, script, recording, &why)) {
        fclose(recording);
        require_explained(&why);
        return false;
    }
    for (size_t i = 1; i < script->commands.count; i++) {
        uint64_t before = trial_hash(self);
        if (!script_obey(self, &script->commands.items[i], &why)) {
            require_explained(&why);
            REQUIRE(trial_hash(self) == before, "commands[%zu] changed the world, and said: %s", i,
                    failure_describe(&why).text);
        }
        trial_read_messages(self);
    }
    return true;
}

void script_play_seed(trial *self, const msg_Batch *script, FILE *recording)
{
    failure why;
    REQUIRE(script_begin(self, script, recording, &why), "a seed: %s", failure_describe(&why).text);
    for (size_t i = 1; i < script->commands.count; i++)
        REQUIRE(script_obey(self, &script->commands.items[i], &why), "a seed's commands[%zu]: %s",
                i, failure_describe(&why).text);
}
