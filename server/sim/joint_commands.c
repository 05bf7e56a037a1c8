/// The commands on joints.
#include "sim/handlers.h"

#include "proto/protobuf.h"
#include "sim/authors.h"
#include "sim/checks.h"
#include "sim/convert/joint.h"

bool find_body(command_context *context, const char *name_field, uint32_t id, const char *name,
               uint32_t *found)
{
    failure *why = context->convert.why;
    if (span_of(name).size == 0) {
        *found = id ? id : *found;
        return true;
    }
    if (id != 0)
        return fail_field(why, name_field, "cannot be given together with an id");
    return name_index_find(&context->world->names, context->world->physics, name, found, why) ||
           failure_within(why, name_field);
}

static bool find_bodies(command_context *context, const msg_Joint *message, rw_joint_def *def)
{
    return find_body(context, "bodyName", message->body, message->body_name, &def->body) &&
           find_body(context, "baseName", message->base, message->base_name, &def->base);
}

/// A scene may hold a drag joint whose body has since been frozen, but nobody can grab such a body.
static bool take_hold(command_context *context, rw_joint_def *def)
{
    if (def->kind != RW_DRAG_JOINT || context->sender == 0)
        return true;
    def->holder = context->sender;
    rw_body_def body;
    rw_world_read_body(context->world->physics, def->body, &body, NULL);
    return body.kind == RW_DYNAMIC ||
           fail_field(context->convert.why, "body", "%u is not dynamic, and cannot be dragged",
                      def->body);
}

bool apply_add_joint(command_context *context, const msg_ClientMessage *message)
{
    converter *c = &context->convert;
    rw_world *physics = context->world->physics;
    const msg_Joint *joint = &message->add_joint;
    rw_joint_def def = rw_default_joint_def((rw_joint_kind)joint->kind);
    def.holder = context->keeps_holders ? joint->holder : 0;
    if (!check_joint_limit(context) ||
        !check_may_give_id(context, joint->id, context->world->last_joint_id) ||
        !find_bodies(context, joint, &def) || !check_may_touch_joint(context, &def) ||
        !read_new_joint(c, physics, joint, &def) || !take_hold(context, &def) ||
        !engine_ok(c, rw_world_add_joint(physics, &def, &context->reply.id, &c->error)))
        return false;
    context->reply.which_result = msg_Reply_id_tag;
    context->world->last_joint_id = context->reply.id;
    note_joint(context, context->reply.id);
    ANNOUNCE(context, joints, write_joint(c, physics, context->reply.id));
    return true;
}

/// Whether a change gives only what scripts set many times a second, and nobody draws.
static bool is_only_drive(msg_Joint change)
{
    change.id = 0;
    change.has_motor_speed = change.has_max_force = change.has_effort = false;
    return protobuf_is_empty(&msg_Joint_schema, &change);
}

bool apply_change_joint(command_context *context, const msg_ClientMessage *message)
{
    converter *c = &context->convert;
    rw_world *physics = context->world->physics;
    const msg_Joint *change = &message->change_joint;
    rw_joint_def def;
    if (!engine_ok(c, rw_world_read_joint(physics, change->id, &def, &c->error)) ||
        !check_may_touch_joint(context, &def) || !read_joint_fields(c, physics, change, &def) ||
        !find_bodies(context, change, &def))
        return false;
    if (change->has_kind)
        def.kind = (rw_joint_kind)change->kind;
    if (context->only_checks)
        return engine_ok(c, rw_world_check_joint(physics, &def, &c->error));
    if (!engine_ok(c, rw_world_write_joint(physics, &def, &c->error)))
        return false;
    if (change->has_disabled)
        note_joint(context, change->id);
    if (context->changes && !is_only_drive(*change))
        ANNOUNCE(context, joints, write_joint(c, physics, change->id));
    return true;
}

bool apply_remove_joint(command_context *context, const msg_ClientMessage *message)
{
    converter *c = &context->convert;
    uint32_t id = message->remove_joint;
    rw_joint_def def;
    if (rw_world_read_joint(context->world->physics, id, &def, NULL) == RW_OK &&
        !check_may_touch_joint(context, &def))
        return false;
    rw_status status = rw_world_remove_joint(context->world->physics, id, &c->error);
    c->error.field[0] = '\0'; // the command is the id
    if (!engine_ok(c, status))
        return false;
    ANNOUNCE(context, removed_joints, id);
    return true;
}

void release_held_joints(command_context *context)
{
    rw_world *physics = context->world->physics;
    uint32_list ids = write_joint_ids(&context->convert, physics, 0);
    for (size_t i = 0; i < ids.count; i++) {
        rw_joint_def def;
        rw_world_read_joint(physics, ids.items[i], &def, NULL);
        if (def.holder == context->sender)
            world_apply(context, apply_remove_joint,
                        &(msg_ClientMessage){.which_command = msg_ClientMessage_remove_joint_tag,
                                             .remove_joint = def.id});
    }
}
