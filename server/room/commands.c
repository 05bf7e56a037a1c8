#include "room/commands.h"

#include "room/lockstep.h"

static bool serve_nothing(call *asked, const msg_ClientMessage *message)
{
    (void)asked;
    (void)message;
    return true;
}

static bool serve_resend(call *asked, const msg_ClientMessage *message)
{
    if (!asked->sender->session[0] || !asked->stage->sim.sessions) {
        return asked->sender->permissions.role == msg_Role_VIEWER ||
               fail(asked->why, FAILURE_INVALID, "this connection has been given no ticket");
    }
    if (!message->resend.has_ticket)
        return fail_field(asked->why, "ticket", "is missing");
    asked->sender->resent = message->resend;
    return true;
}

static bool refuse(call *asked, const msg_ClientMessage *message)
{
    if (message->which_command)
        return fail_unsupported(asked->why, "");
    return fail(asked->why, FAILURE_INVALID, "the message holds no command that this server knows");
}

#define COMMAND(name) [msg_ClientMessage_##name##_tag]
#define VIEWER .role = msg_Role_VIEWER
#define PLAYER .role = msg_Role_PLAYER
#define ADMIN .role = msg_Role_ADMIN

static const command commands[] = {
    COMMAND(spawn) = {PLAYER, .apply = apply_spawn, .takes_memory = true},
    COMMAND(impulse) = {PLAYER, .apply = apply_impulse},
    COMMAND(set_layer) = {PLAYER, .apply = apply_set_layer},
    COMMAND(change_body) = {PLAYER, .apply = apply_change_body},
    COMMAND(remove) = {PLAYER, .apply = apply_remove},

    COMMAND(add_joint) = {PLAYER, .apply = apply_add_joint, .takes_memory = true},
    COMMAND(change_joint) = {PLAYER, .apply = apply_change_joint},
    COMMAND(remove_joint) = {PLAYER, .apply = apply_remove_joint},

    COMMAND(spawn_soft) = {PLAYER, .apply = apply_spawn_soft, .takes_memory = true},
    COMMAND(change_soft) = {PLAYER, .apply = apply_change_soft},

    COMMAND(add_layer) = {ADMIN, .apply = apply_add_layer, .takes_memory = true},
    COMMAND(set_layer_rule) = {ADMIN, .apply = apply_set_layer_rule},
    COMMAND(set_material) = {ADMIN, .apply = apply_set_material, .takes_memory = true},
    COMMAND(set_material_pair) = {ADMIN, .apply = apply_set_material_pair},

    COMMAND(set_gravity) = {ADMIN, .apply = apply_set_gravity},
    COMMAND(pause) = {ADMIN, .apply = apply_pause, .sets_pace = true},
    COMMAND(set_speed) = {ADMIN, .apply = apply_set_speed, .sets_pace = true},

    COMMAND(step) = {ADMIN, .serve = serve_step, .tells_state = true, .waits_for_step = true},
    COMMAND(lockstep) = {ADMIN, .launch = lockstep_start, .is_errand = true},
    COMMAND(batch) = {PLAYER, .serve = serve_batch, .decides_future = true},
    COMMAND(schedule) = {PLAYER, .serve = serve_schedule, .decides_future = true,
                         .takes_memory = true},
    COMMAND(cancel) = {PLAYER, .serve = serve_cancel, .decides_future = true},

    COMMAND(get_state) = {VIEWER, .serve = serve_nothing, .tells_state = true},
    COMMAND(get_scene) = {VIEWER, .serve = serve_get_scene},
    COMMAND(inspect) = {VIEWER, .serve = serve_inspect},
    COMMAND(ray_cast) = {VIEWER, .serve = serve_ray_cast},
    COMMAND(ray_casts) = {VIEWER, .serve = serve_ray_casts},
    COMMAND(shape_cast) = {VIEWER, .serve = serve_shape_cast},
    COMMAND(overlap) = {VIEWER, .serve = serve_overlap},
    COMMAND(subscribe) = {VIEWER, .serve = serve_subscribe},
    // client_submit takes all but one that is padded to a large size.
    COMMAND(ack) = {VIEWER, .serve = serve_nothing, .goes_unanswered = true},

    COMMAND(reset) = {ADMIN, .serve = serve_reset, .ends_step = true},
    COMMAND(save) = {ADMIN, .serve = serve_save},
    COMMAND(restore) = {ADMIN, .serve = serve_restore, .ends_step = true, .takes_memory = true},
    COMMAND(fork) = {ADMIN, .serve = serve_fork, .takes_memory = true, .spans_worlds = true},
    COMMAND(create_world) = {ADMIN, .serve = serve_create_world, .is_errand = true,
                             .takes_memory = true, .spans_worlds = true},
    COMMAND(list_worlds) = {VIEWER, .serve = serve_list_worlds},
    COMMAND(delete_world) = {ADMIN, .serve = serve_delete_world, .spans_worlds = true},

    COMMAND(set_name) = {VIEWER, .serve = serve_set_name},
    COMMAND(say) = {PLAYER, .serve = serve_say, .is_heard = true},
    COMMAND(resend) = {VIEWER, .serve = serve_resend},
};

const command *command_for(const msg_ClientMessage *message)
{
    static const command unknown = {VIEWER, .serve = refuse};
    size_t tag = message->which_command;
    bool known = tag < COUNT_OF(commands) &&
                 (commands[tag].apply || commands[tag].serve || commands[tag].launch);
    return known ? &commands[tag] : &unknown;
}

const char *command_name(const msg_ClientMessage *message)
{
    const field_schema *field = schema_field(&msg_ClientMessage_schema, message->which_command);
    return field ? field->json_name : "";
}

void refuse_command(request *refused, failure why)
{
    failure_within(&why, command_name(&refused->message));
    request_refuse(refused, &why);
}
