/// The commands on rigid and soft bodies.
#include "sim/handlers.h"

#include "proto/protobuf.h"
#include "sim/authors.h"
#include "sim/checks.h"
#include "sim/convert/body.h"
#include "sim/convert/joint.h"
#include "sim/convert/soft.h"

enum {
    /// Of rw_world_soft_work, past which players add none.
    MAX_PLAYERS_SOFT_WORK = 4000000,
};

/// The engine's argument `id` is the field `body` of these commands.
static bool body_call_ok(converter *c, rw_status status)
{
    if (status != RW_OK && strcmp(c->error.field, "id") == 0)
        memcpy(c->error.field, "body", sizeof "body");
    return engine_ok(c, status);
}

static msg_Body describe_body(command_context *context, uint32_t id, bool with_shape)
{
    const world *source = context->world;
    converter c = context->convert;
    c.omits_shapes = !with_shape;
    msg_Body body = write_body(&c, source->physics, id);
    WRITE_TEXTS(&context->convert, source, &body);
    return body;
}

static bool check_data(const command_context *context, const char *data)
{
    return check_size(context->convert.why, "data", span_of(data).size, MAX_DATA_BYTES);
}

static void set_texts(world *changed, uint32_t id, const char *owner, const char *data)
{
    texts_set(&changed->owners, changed->physics, id, owner);
    texts_set(&changed->data, changed->physics, id, data);
}

bool apply_impulse(command_context *context, const msg_ClientMessage *message)
{
    converter *c = &context->convert;
    rw_impulse impulse;
    uint32_t id = message->impulse.body;
    if (!check_may_touch(context, "body", id) || !read_impulse(c, &message->impulse, &impulse) ||
        !body_call_ok(c, rw_world_apply_impulse(context->world->physics, id, &impulse, &c->error)))
        return false;
    note_changed_body(context, id, false);
    return true;
}

bool apply_set_layer(command_context *context, const msg_ClientMessage *message)
{
    converter *c = &context->convert;
    msg_SetLayer change = {message->set_layer.body, name_or_default(message->set_layer.layer)};
    if (!check_may_touch(context, "body", change.body) ||
        !body_call_ok(c, rw_world_set_body_layer(context->world->physics, change.body, change.layer,
                                                 &c->error)))
        return false;
    note_changed_body(context, change.body, true);
    ANNOUNCE(context, layers, change);
    return true;
}

bool apply_spawn(command_context *context, const msg_ClientMessage *message)
{
    converter *c = &context->convert;
    rw_world *physics = context->world->physics;
    rw_body_def def;
    if (!check_body_limit(context) || !check_may_give_owner(context, 0, message->spawn.owner) ||
        !check_data(context, message->spawn.data) ||
        !check_may_give_id(context, message->spawn.id, context->world->last_id) ||
        !read_body(c, &message->spawn, &def) || !check_shape_size(context, &def.shape) ||
        !engine_ok(c, rw_world_add_body(physics, &def, &context->reply.id, &c->error)))
        return false;
    context->reply.which_result = msg_Reply_id_tag;
    context->world->last_id = context->reply.id;
    name_index_add(&context->world->names, message->spawn.name, context->reply.id);
    set_texts(context->world, context->reply.id, message->spawn.owner, message->spawn.data);
    note_added_body(context, context->reply.id);
    ANNOUNCE(context, added, describe_body(context, context->reply.id, true));
    return true;
}

/// Whether a change gives only what scripts set many times a second, which is not worth announcing.
static bool is_only_motion(msg_Body change, bool of_character)
{
    change.id = 0;
    change.position = change.velocity = change.rotation = change.rotor = change.spin =
        change.force = change.torque = (float_list){0};
    change.has_asleep = false;
    change.character.walk = (float_list){0};
    change.character.jump = 0;
    if (of_character && protobuf_is_empty(&msg_Character_schema, &change.character))
        change.has_character = false;
    return protobuf_is_empty(&msg_Body_schema, &change);
}

/// So that {"kind": "STATIC"} or {"disabled": true} is enough to stop a body.
static void bring_to_rest(const msg_Body *change, rw_body_def *def)
{
    bool freezes = change->has_kind && change->kind == msg_Body_Kind_STATIC;
    if (freezes || (change->has_disabled && change->disabled)) {
        memset(def->velocity, 0, sizeof def->velocity);
        memset(def->spin, 0, sizeof def->spin);
    }
    if (freezes) {
        memset(def->force, 0, sizeof def->force);
        memset(def->torque, 0, sizeof def->torque);
    }
}

bool apply_change_body(command_context *context, const msg_ClientMessage *message)
{
    converter *c = &context->convert;
    rw_world *physics = context->world->physics;
    const msg_Body *change = &message->change_body;
    rw_body_def def;
    if (!engine_ok(c, rw_world_read_body(physics, change->id, &def, &c->error)) ||
        !check_may_touch(context, "id", change->id) ||
        !check_may_give_owner(context, change->id, change->owner) ||
        !check_data(context, change->data))
        return false;
    bool was_character = def.character.enabled;
    def.asleep = false;
    bring_to_rest(change, &def);
    if (!read_body_fields(c, change, &def) ||
        (change->which_shape && !check_shape_size(context, &def.shape)))
        return false;
    if (context->only_checks)
        return engine_ok(c, rw_world_check_body(physics, &def, &c->error));
    if (!engine_ok(c, rw_world_write_body(physics, &def, &c->error)))
        return false;
    name_index_add(&context->world->names, change->name, change->id);
    set_texts(context->world, change->id, change->owner, change->data);
    note_changed_body(context, change->id,
                      change->position.count > 0 || change->which_shape || change->has_disabled);
    if (context->changes && (def.kind == RW_STATIC || !is_only_motion(*change, was_character)))
        ANNOUNCE(context, changed, describe_body(context, change->id, change->which_shape != 0));
    if (change->position.count > 0)
        ANNOUNCE(context, teleports, write_teleport(c, physics, change->id));
    // Clients apply `layers` after `changed`, so an earlier entry of a batch must not be the last.
    if (span_of(change->layer).size > 0)
        ANNOUNCE(context, layers, (msg_SetLayer){change->id, change->layer});
    return true;
}

bool apply_remove(command_context *context, const msg_ClientMessage *message)
{
    converter *c = &context->convert;
    uint32_t id = message->remove.body;
    uint32_list joints = id ? write_joint_ids(c, context->world->physics, id) : (uint32_list){0};
    joints = with_couplings(c, context->world->physics, joints);
    if (!check_may_touch(context, "body", id) ||
        !body_call_ok(c, rw_world_remove_body(context->world->physics, id, &c->error)))
        return false;
    for (size_t i = 0; i < joints.count; i++)
        ANNOUNCE(context, removed_joints, joints.items[i]);
    ANNOUNCE(context, removed, id);
    return true;
}

static bool check_may_attach(const command_context *context, const char *field,
                             const rw_attachment *attachments, size_t count)
{
    for (size_t i = 0; context->player && i < count; i++) {
        if (!check_may_touch(context, "body", attachments[i].body))
            return failure_within_item(context->convert.why, field, i);
    }
    return true;
}

/// A few numbers can make a soft body that takes minutes a tick, so a player's is taken back if it
/// adds too much work.
static bool apply_within_work(command_context *context, command_handler *handler,
                              const msg_ClientMessage *message)
{
    world *changed = context->world;
    if (!context->player || !context->limits)
        return handler(context, message);
    uint64_t before = rw_world_soft_work(changed->physics);
    transaction_begin(changed);
    if (!handler(context, message))
        return transaction_end(changed, false);
    transaction_touch(changed);
    uint64_t work = rw_world_soft_work(changed->physics);
    bool fits = work <= MAX_PLAYERS_SOFT_WORK || work <= before ||
                fail(context->convert.why, FAILURE_LIMIT,
                     "the soft bodies would be %.1f times as much work as a player may ask for; "
                     "use fewer nodes or substeps, or less stiffness",
                     (double)work / MAX_PLAYERS_SOFT_WORK);
    if (!fits && context->changes)
        *context->changes = (msg_Changes){0};
    return transaction_end(changed, fits);
}

static msg_SoftBody describe_soft_body(command_context *context, uint32_t id)
{
    const world *source = context->world;
    msg_SoftBody body = write_soft_body(&context->convert, source->physics, id);
    WRITE_TEXTS(&context->convert, source, &body);
    return body;
}

static bool spawn_soft(command_context *context, const msg_ClientMessage *message)
{
    converter *c = &context->convert;
    const msg_SoftBody *requested = &message->spawn_soft;
    rw_soft_def def;
    if (!check_body_limit(context) || !check_may_give_owner(context, 0, requested->owner) ||
        !check_data(context, requested->data) ||
        !check_may_give_id(context, requested->id, context->world->last_id) ||
        !read_soft_body(c, requested, &def) || !check_node_limit(context, &def) ||
        !check_may_attach(context, "attachments", def.attachments, def.attachment_count) ||
        !engine_ok(c, rw_world_add_soft_body(context->world->physics, &def, &context->reply.id,
                                             &c->error)))
        return false;
    context->reply.which_result = msg_Reply_id_tag;
    context->world->last_id = context->reply.id;
    set_texts(context->world, context->reply.id, requested->owner, requested->data);
    note_added_body(context, context->reply.id);
    ANNOUNCE(context, added_soft, describe_soft_body(context, context->reply.id));
    return true;
}

static bool change_soft(command_context *context, const msg_ClientMessage *message)
{
    converter *c = &context->convert;
    rw_world *physics = context->world->physics;
    const msg_ChangeSoftBody *requested = &message->change_soft;
    rw_soft_def def;
    rw_soft_change change;
    if (!engine_ok(c, rw_world_read_soft_body(physics, requested->id, &def, &c->error)) ||
        !check_may_touch(context, "id", requested->id) || !check_data(context, requested->data) ||
        !read_soft_change(c, requested, &def.settings, &change) ||
        !check_may_attach(context, "attach", change.attach, change.attach_count) ||
        !engine_ok(c, rw_world_change_soft_body(physics, requested->id, &change, &c->error)))
        return false;
    set_texts(context->world, requested->id, NULL, requested->data);
    note_changed_body(context, requested->id, true);
    ANNOUNCE(context, changed_soft, *requested);
    if (span_of(requested->layer).size > 0) // as for a rigid body
        ANNOUNCE(context, layers, (msg_SetLayer){requested->id, requested->layer});
    return true;
}

bool apply_spawn_soft(command_context *context, const msg_ClientMessage *message)
{
    return apply_within_work(context, spawn_soft, message);
}

bool apply_change_soft(command_context *context, const msg_ClientMessage *message)
{
    return apply_within_work(context, change_soft, message);
}
