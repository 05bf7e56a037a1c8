#include "script.h"

#include "fuzz.h"
#include "room/commands.h"
#include "room/recorder.h"
#include "sim/actions.h"

static const world_limits tight_limits = {
    .bodies = 6, .joints = 6, .contacts = 8, .hull_points = 8, .soft_nodes = 40, .schedules = 2};

bool script_begin(trial *self, const msg_Batch *script, FILE *recording, failure *why)
{
    if (script->commands.count == 0 ||
        script->commands.items[0].which_command != msg_ClientMessage_create_world_tag)
        return fail(why, FAILURE_INVALID, "the first command must be createWorld");
    const msg_CreateWorld *wish = &script->commands.items[0].create_world;
    struct sim loaded;
    if ((wish->dimension && !check_dimension(wish->dimension, why)) ||
        !sim_load(&loaded, &wish->scene, (world_options){.dimension = wish->dimension}, why))
        return false;
    loaded.world.paused = true;
    loaded.recording = recording;
    trial_begin(self, loaded);
    return true;
}

/// As the dispatcher does it, but with no thread.
static bool perform(trial *self, const msg_ClientMessage *message, failure *why)
{
    const command *kind = command_for(message);
    world *played = &self->stage.sim.world;
    arena memory = {0};
    msg_Changes changes = {0};
    call current = {
        .why = why,
        .stage = &self->stage,
        .sender = self->client,
        .context = {.world = played,
                    .convert = world_converter(played, &memory, why),
                    .changes = &changes,
                    .sender = self->client->id},
    };
    if (message->seq % 2) {
        current.context.player = message->seq % 4 == 1 ? "a" : "b";
        current.context.limits = &tight_limits;
    }
    bool ok = command_perform(kind, &current, message);
    if (ok && command_is_recorded(kind))
        record_command(&self->stage, message, self->client->id, current.context.player);
    audience_world_changed(&self->stage.audience, &changes);
    if (ok) {
        send_to(self->client, SERVER_MESSAGE(reply, current.context.reply), ENCODING_PROTOBUF);
        stage_apply_due(&self->stage);
        trial_tick(self, current.ticks_owed);
    }
    arena_free(&memory);
    return ok;
}

/// This world's part in a lockstep. Actions that pass the check must all be accepted.
static bool take_part(trial *self, const msg_Lockstep *orders, failure *why)
{
    world *played = &self->stage.sim.world;
    const msg_Actions *actions = &orders->actions;
    if (orders->worlds.count == 0)
        return fail(why, FAILURE_INVALID, "names no world");
    if (!columns_check(orders, played->dimension, why) || !actions_check(played, actions, 0, why))
        return false;
    for (size_t i = 0; i < action_count(actions); i++) {
        msg_ClientMessage action = action_at(actions, played->dimension, 0, i);
        REQUIRE(perform(self, &action, why), "a checked action is refused: %s",
                failure_describe(why).text);
    }
    trial_tick(self, orders->ticks);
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
        trial_read_mail(self);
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
