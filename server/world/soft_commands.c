#include "world/commands.h"

#include "convert/soft.h"

bool apply_spawn_soft(command_context *context, const msg_ClientMessage *message)
{
    converter *c = &context->convert;
    rw_world *physics = context->world->physics;
    rw_soft_def def;
    if (!read_soft_body(c, &message->spawn_soft, &def) ||
        !engine_ok(c, rw_world_add_soft_body(physics, &def, &context->reply.id, &c->error)))
        return false;
    context->reply.which_result = msg_Reply_id_tag;
    context->world->last_id = context->reply.id;
    ANNOUNCE(context, added_soft, write_soft_body(c, physics, context->reply.id));
    return true;
}

bool apply_change_soft(command_context *context, const msg_ClientMessage *message)
{
    converter *c = &context->convert;
    rw_world *physics = context->world->physics;
    const msg_ChangeSoftBody *asked = &message->change_soft;
    rw_soft_def def;
    rw_soft_change change;
    if (!engine_ok(c, rw_world_read_soft_body(physics, asked->id, &def, &c->error)) ||
        !read_soft_change(c, asked, &def.settings, &change) ||
        !engine_ok(c, rw_world_change_soft_body(physics, asked->id, &change, &c->error)))
        return false;
    ANNOUNCE(context, changed_soft, *asked);
    if (span_of(asked->layer).size > 0) // as for a rigid body
        ANNOUNCE(context, layers, (msg_SetLayer){asked->id, asked->layer});
    return true;
}
