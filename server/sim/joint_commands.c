/// The commands on joints.
#include "sim/handlers.h"

#include "proto/protobuf.h"
#include "sim/authors.h"
#include "sim/checks.h"
#include "sim/convert/body.h"
#include "sim/convert/joint.h"

static bool find_named(command_context *context, name_index *names, const char *name_field,
                       uint32_t id, const char *name, uint32_t *found)
{
    failure *why = context->convert.why;
    if (span_of(name).size == 0) {
        *found = id ? id : *found;
        return true;
    }
    if (id != 0)
        return fail_field(why, name_field, "cannot be given together with an id");
    names->of_joints = names == &context->world->joint_names;
    return name_index_find(names, context->world->physics, name, found, why) ||
           failure_within(why, name_field);
}

bool find_body(command_context *context, const char *name_field, uint32_t id, const char *name,
               uint32_t *found)
{
    return find_named(context, &context->world->names, name_field, id, name, found);
}

static bool find_joint(command_context *context, const char *name_field, uint32_t id,
                       const char *name, uint32_t *found)
{
    return find_named(context, &context->world->joint_names, name_field, id, name, found);
}

static bool find_sides(command_context *context, const msg_Joint *message, rw_joint_def *def)
{
    return find_body(context, "bodyName", message->body, message->body_name, &def->body) &&
           find_body(context, "baseName", message->base, message->base_name, &def->base) &&
           find_joint(context, "followerName", message->follower, message->follower_name,
                      &def->coupling.follower) &&
           find_joint(context, "leaderName", message->leader, message->leader_name,
                      &def->coupling.leader);
}

/// A gear or a tendon acts on all the bodies of its two joints.
static bool check_may_touch_all(const command_context *context, const rw_joint_def *def)
{
    const uint32_t coupled[] = {def->coupling.follower, def->coupling.leader};
    for (size_t i = 0; context->player && i < COUNT_OF(coupled); i++) {
        rw_joint_def own;
        if (rw_world_read_joint(context->world->physics, coupled[i], &own, NULL) == RW_OK &&
            !check_may_touch_joint(context, &own))
            return false;
    }
    return check_may_touch_joint(context, def);
}

static bool move_joint(command_context *context, uint32_t id, const msg_Joint *message)
{
    converter *c = &context->convert;
    rw_world *physics = context->world->physics;
    rw_id_list moved;
    if (!engine_ok(
            c, rw_world_move_joint(physics, id, message->has_position ? &message->position : NULL,
                                   message->has_speed ? &message->speed : NULL, &moved, &c->error)))
        return false;
    for (uint32_t i = 0; i < moved.count; i++) {
        if (!check_may_touch(context, "", moved.items[i]))
            return false;
        note_changed_body(context, moved.items[i], message->has_position);
        if (message->has_position)
            ANNOUNCE(context, teleports, write_teleport(c, physics, moved.items[i]));
    }
    return true;
}

/// Whether a joint can be moved shows only once it is there, so a refusal rolls the world back.
static bool apply_and_move(command_context *context, command_handler *handler,
                           const msg_ClientMessage *message, const msg_Joint *joint)
{
    if (!joint->has_position && !joint->has_speed)
        return handler(context, message);
    if (!context->needs_no_rollback)
        transaction_begin(context->world);
    bool is_changed = handler(context, message);
    bool ok = is_changed && move_joint(context, joint->id ? joint->id : context->reply.id, joint);
    if (context->needs_no_rollback)
        return ok;
    if (is_changed)
        transaction_touch(context->world);
    if (!ok && context->changes)
        *context->changes = (msg_Changes){0};
    return transaction_end(context->world, ok);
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

static bool add_joint(command_context *context, const msg_ClientMessage *message)
{
    converter *c = &context->convert;
    rw_world *physics = context->world->physics;
    const msg_Joint *joint = &message->add_joint;
    rw_joint_def def = rw_default_joint_def((rw_joint_kind)joint->kind);
    def.holder = context->keeps_holders ? joint->holder : 0;
    if (!check_joint_limit(context) ||
        !check_may_give_id(context, joint->id, context->world->last_joint_id) ||
        !find_sides(context, joint, &def) || !check_may_touch_all(context, &def) ||
        !read_new_joint(c, physics, joint, &def) || !take_hold(context, &def) ||
        !engine_ok(c, rw_world_add_joint(physics, &def, &context->reply.id, &c->error)))
        return false;
    context->reply.which_result = msg_Reply_id_tag;
    context->world->last_joint_id = context->reply.id;
    name_index_add(&context->world->joint_names, joint->name, context->reply.id);
    note_joint(context, context->reply.id);
    ANNOUNCE(context, joints, write_joint(c, physics, context->reply.id));
    return true;
}

/// Whether a change gives only what scripts set many times a second, and nobody draws.
static bool is_only_drive(msg_Joint change)
{
    change.id = 0;
    change.has_motor_speed = change.has_max_force = change.has_effort = false;
    change.has_position = change.has_speed = false;
    change.motor_spin = change.torque = (float_list){0};
    return protobuf_is_empty(&msg_Joint_schema, &change);
}

static bool change_joint(command_context *context, const msg_ClientMessage *message)
{
    converter *c = &context->convert;
    rw_world *physics = context->world->physics;
    const msg_Joint *change = &message->change_joint;
    rw_joint_def def;
    if (!engine_ok(c, rw_world_read_joint(physics, change->id, &def, &c->error)) ||
        !check_may_touch_all(context, &def) || !read_joint_fields(c, physics, change, &def) ||
        !find_sides(context, change, &def))
        return false;
    if (change->has_kind)
        def.kind = (rw_joint_kind)change->kind;
    if (context->only_checks)
        return engine_ok(c, rw_world_check_joint(physics, &def, &c->error));
    if (!engine_ok(c, rw_world_write_joint(physics, &def, &c->error)))
        return false;
    name_index_add(&context->world->joint_names, change->name, change->id);
    if (change->has_disabled)
        note_joint(context, change->id);
    if (context->changes && !is_only_drive(*change))
        ANNOUNCE(context, joints, write_joint(c, physics, change->id));
    return true;
}

bool apply_add_joint(command_context *context, const msg_ClientMessage *message)
{
    return apply_and_move(context, add_joint, message, &message->add_joint);
}

bool apply_change_joint(command_context *context, const msg_ClientMessage *message)
{
    return apply_and_move(context, change_joint, message, &message->change_joint);
}

bool apply_remove_joint(command_context *context, const msg_ClientMessage *message)
{
    converter *c = &context->convert;
    uint32_t id = message->remove_joint;
    rw_joint_def def;
    if (rw_world_read_joint(context->world->physics, id, &def, NULL) == RW_OK &&
        !check_may_touch_all(context, &def))
        return false;
    uint32_list lost = with_couplings(c, context->world->physics, (uint32_list){&id, 1});
    rw_status status = rw_world_remove_joint(context->world->physics, id, &c->error);
    c->error.field[0] = '\0'; // the command is the id
    if (!engine_ok(c, status))
        return false;
    for (size_t i = 0; i < lost.count; i++)
        ANNOUNCE(context, removed_joints, lost.items[i]);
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
