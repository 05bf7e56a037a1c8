#include "sim/commands.h"

#include "sim/authors.h"
#include "sim/checks.h"
#include "sim/convert/soft.h"
#include "sim/transaction.h"

enum {
    /// Of rw_world_soft_work, past which players add none.
    MAX_PLAYERS_SOFT_WORK = 4000000,
};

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
    body.owner = arena_copy_text(context->convert.memory, claims_owner(&source->claims, id));
    return body;
}

static bool spawn_soft(command_context *context, const msg_ClientMessage *message)
{
    converter *c = &context->convert;
    const msg_SoftBody *asked = &message->spawn_soft;
    rw_soft_def def;
    if (!check_room_for_body(context) || !check_may_give_owner(context, 0, asked->owner) ||
        !check_may_give_id(context, asked->id, context->world->last_id) ||
        !read_soft_body(c, asked, &def) || !check_room_for_nodes(context, &def) ||
        !check_may_attach(context, "attachments", def.attachments, def.attachment_count) ||
        !engine_ok(c, rw_world_add_soft_body(context->world->physics, &def, &context->reply.id,
                                             &c->error)))
        return false;
    context->reply.which_result = msg_Reply_id_tag;
    context->world->last_id = context->reply.id;
    claims_set_owner(&context->world->claims, context->world->physics, context->reply.id,
                     asked->owner);
    note_added_body(context, context->reply.id);
    ANNOUNCE(context, added_soft, describe_soft_body(context, context->reply.id));
    return true;
}

static bool change_soft(command_context *context, const msg_ClientMessage *message)
{
    converter *c = &context->convert;
    rw_world *physics = context->world->physics;
    const msg_ChangeSoftBody *asked = &message->change_soft;
    rw_soft_def def;
    rw_soft_change change;
    if (!engine_ok(c, rw_world_read_soft_body(physics, asked->id, &def, &c->error)) ||
        !check_may_touch(context, "id", asked->id) ||
        !read_soft_change(c, asked, &def.settings, &change) ||
        !check_may_attach(context, "attach", change.attach, change.attach_count) ||
        !engine_ok(c, rw_world_change_soft_body(physics, asked->id, &change, &c->error)))
        return false;
    note_changed_body(context, asked->id, true);
    ANNOUNCE(context, changed_soft, *asked);
    if (span_of(asked->layer).size > 0) // as for a rigid body
        ANNOUNCE(context, layers, (msg_SetLayer){asked->id, asked->layer});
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
