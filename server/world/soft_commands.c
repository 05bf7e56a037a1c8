#include "world/commands.h"

#include "convert/soft.h"
#include "world/guards.h"
#include "world/stand_in.h"

enum {
    /// Of rw_world_soft_work, past which players add none.
    MAX_PLAYERS_SOFT_WORK = 4000000,
};

static bool check_may_attach(const command_context *context, const char *field,
                             const rw_attachment *attachments, size_t count, cast *named)
{
    for (size_t i = 0; context->player && i < count; i++) {
        if (!check_may_touch(context, "body", attachments[i].body))
            return failure_within_item(context->convert.why, field, i);
        *LIST_APPEND(named->bodies, context->convert.memory) = attachments[i].body;
    }
    return true;
}

/// A few numbers can make a soft body that takes minutes a tick, so a player's is tried first.
static bool check_work(const command_context *context, command_handler *handler,
                       const msg_ClientMessage *message, const cast *named)
{
    if (!context->player || !context->limits)
        return true;
    world stand_in;
    if (!world_stand_in(&stand_in, context->world, named, context->convert.why))
        return false;
    bool ok = handler(&(command_context){.world = &stand_in, .convert = context->convert}, message);
    uint64_t work = world_soft_work(&stand_in);
    world_free(&stand_in);
    return ok && (work <= MAX_PLAYERS_SOFT_WORK || work <= world_soft_work(context->world) ||
                  fail(context->convert.why, FAILURE_LIMIT,
                       "the soft bodies would be %.1f times as much work as a player may ask for; "
                       "use fewer nodes or substeps, or less stiffness",
                       (double)work / MAX_PLAYERS_SOFT_WORK));
}

static msg_SoftBody describe_soft_body(command_context *context, uint32_t id)
{
    const world *source = context->world;
    msg_SoftBody body = write_soft_body(&context->convert, source->physics, id);
    body.owner = arena_copy_text(context->convert.memory, claims_owner(&source->claims, id));
    return body;
}

bool apply_spawn_soft(command_context *context, const msg_ClientMessage *message)
{
    converter *c = &context->convert;
    const msg_SoftBody *asked = &message->spawn_soft;
    rw_soft_def def;
    cast named = {0};
    if (!check_room_for_body(context) || !check_may_give_owner(context, 0, asked->owner) ||
        !check_may_give_id(context, asked->id, context->world->last_id) ||
        !read_soft_body(c, asked, &def) || !check_room_for_nodes(context, &def) ||
        !check_may_attach(context, "attachments", def.attachments, def.attachment_count, &named) ||
        !check_work(context, apply_spawn_soft, message, &named) ||
        !engine_ok(c, rw_world_add_soft_body(context->world->physics, &def, &context->reply.id,
                                             &c->error)))
        return false;
    context->reply.which_result = msg_Reply_id_tag;
    context->world->last_id = context->reply.id;
    note_claim(context, context->reply.id, asked->owner, true);
    ANNOUNCE(context, added_soft, describe_soft_body(context, context->reply.id));
    return true;
}

static bool may_add_work(const msg_ChangeSoftBody *change)
{
    return change->has_stiffness || change->has_volume_stiffness || change->has_substeps ||
           change->has_rest_scale || change->links.count > 0;
}

bool apply_change_soft(command_context *context, const msg_ClientMessage *message)
{
    converter *c = &context->convert;
    rw_world *physics = context->world->physics;
    const msg_ChangeSoftBody *asked = &message->change_soft;
    rw_soft_def def;
    rw_soft_change change;
    cast named = {0};
    *LIST_APPEND(named.bodies, c->memory) = asked->id;
    if (!engine_ok(c, rw_world_read_soft_body(physics, asked->id, &def, &c->error)) ||
        !check_may_touch(context, "id", asked->id) ||
        !read_soft_change(c, asked, &def.settings, &change) ||
        !check_may_attach(context, "attach", change.attach, change.attach_count, &named) ||
        (may_add_work(asked) && !check_work(context, apply_change_soft, message, &named)) ||
        !engine_ok(c, rw_world_change_soft_body(physics, asked->id, &change, &c->error)))
        return false;
    note_claim(context, asked->id, NULL, asked->has_node_radius || asked->has_self_collision);
    ANNOUNCE(context, changed_soft, *asked);
    if (span_of(asked->layer).size > 0) // as for a rigid body
        ANNOUNCE(context, layers, (msg_SetLayer){asked->id, asked->layer});
    return true;
}
