#include "host/command_table.h"

#include "host/lockstep.h"

static bool serve_nothing(call *asked, const msg_ClientMessage *message)
{
    (void)asked;
    (void)message;
    return true;
}

static bool refuse(call *asked, const msg_ClientMessage *message)
{
    if (message->which_command)
        return fail_unsupported(asked->why, "");
    return fail(asked->why, FAILURE_INVALID, "the message holds no command that this server knows");
}

#define COMMAND(name) [msg_ClientMessage_##name##_tag]
#define AT(member) offsetof(msg_ClientMessage, member)
#define ON_BODY(id) .local = true, .subject = AT(id)
#define ON_JOINT(id) .local = true, .joint_id = AT(id)

static const command commands[] = {
    COMMAND(spawn) = {.apply = apply_spawn, .local = true},
    COMMAND(impulse) = {.apply = apply_impulse, ON_BODY(impulse.body)},
    COMMAND(set_layer) = {.apply = apply_set_layer, ON_BODY(set_layer.body)},
    COMMAND(change_body) = {.apply = apply_change_body, ON_BODY(change_body.id)},
    COMMAND(remove) = {.apply = apply_remove, ON_BODY(remove.body)},

    COMMAND(add_joint) = {.apply = apply_add_joint, .local = true, .joint = AT(add_joint)},
    COMMAND(change_joint) = {.apply = apply_change_joint,
                             ON_JOINT(change_joint.id),
                             .joint = AT(change_joint)},
    COMMAND(remove_joint) = {.apply = apply_remove_joint, ON_JOINT(remove_joint)},

    COMMAND(spawn_soft) = {.apply = apply_spawn_soft},
    COMMAND(change_soft) = {.apply = apply_change_soft, ON_BODY(change_soft.id)},

    COMMAND(add_layer) = {.apply = apply_add_layer, .local = true},
    COMMAND(set_layer_rule) = {.apply = apply_set_layer_rule, .local = true},
    COMMAND(set_material) = {.apply = apply_set_material, .local = true},
    COMMAND(set_material_pair) = {.apply = apply_set_material_pair, .local = true},

    COMMAND(set_gravity) = {.apply = apply_set_gravity, .local = true},
    COMMAND(pause) = {.apply = apply_pause, .local = true, .sets_pace = true},
    COMMAND(set_speed) = {.apply = apply_set_speed, .local = true, .sets_pace = true},

    COMMAND(step) = {.serve = serve_step, .tells_state = true, .waits_for_step = true},
    COMMAND(lockstep) = {.launch = lockstep_start, .is_errand = true},
    COMMAND(batch) = {.serve = serve_batch, .decides_future = true},
    COMMAND(schedule) = {.serve = serve_schedule, .decides_future = true},
    COMMAND(cancel) = {.serve = serve_cancel, .decides_future = true},

    COMMAND(get_state) = {.serve = serve_nothing, .tells_state = true},
    COMMAND(get_scene) = {.serve = serve_get_scene},
    COMMAND(inspect) = {.serve = serve_inspect},
    COMMAND(ray_cast) = {.serve = serve_ray_cast},
    COMMAND(ray_casts) = {.serve = serve_ray_casts},
    COMMAND(shape_cast) = {.serve = serve_shape_cast},
    COMMAND(overlap) = {.serve = serve_overlap},
    COMMAND(subscribe) = {.serve = serve_subscribe},
    // guest_submit takes all but one that is padded to a large size.
    COMMAND(ack) = {.serve = serve_nothing, .goes_unanswered = true},

    COMMAND(reset) = {.serve = serve_reset, .ends_step = true},
    COMMAND(save) = {.serve = serve_save},
    COMMAND(restore) = {.serve = serve_restore, .ends_step = true},
    COMMAND(fork) = {.serve = serve_fork},
    COMMAND(create_world) = {.serve = serve_create_world, .is_errand = true},
    COMMAND(list_worlds) = {.serve = serve_list_worlds},
    COMMAND(delete_world) = {.serve = serve_delete_world},

    COMMAND(set_name) = {.serve = serve_set_name},
    COMMAND(say) = {.serve = serve_say},
};

const command *command_for(const msg_ClientMessage *message)
{
    static const command unknown = {.serve = refuse};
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
