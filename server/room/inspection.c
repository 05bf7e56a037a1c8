/// The look inside a running world that the viewer takes several times a second.
#include "room/services.h"

#include "sim/convert/body.h"

enum {
    MAX_CONTACTS_SHOWN = 10000,
};

static void find_contacts(const rw_world *physics, converter *c, msg_Inspection *found)
{
    uint32_t count = found->contacts < MAX_CONTACTS_SHOWN ? found->contacts : MAX_CONTACTS_SHOWN;
    if (count == 0)
        return;
    size_t floats = (size_t)count * c->dimension;
    rw_world_read_contacts(physics, count, LIST_EXTEND(found->contact_points, floats, c->memory),
                           LIST_EXTEND(found->contact_normals, floats, c->memory));
}

bool serve_inspect(call *asked, const msg_ClientMessage *message)
{
    command_context *context = &asked->context;
    const rw_world *physics = context->world->physics;
    rw_totals totals = rw_world_totals(physics);
    rw_body_def unused;
    msg_Inspection found = {
        .kinetic_energy = totals.kinetic_energy,
        .potential_energy = totals.potential_energy,
        .tick_seconds = asked->stage->tick_seconds,
        .contacts = rw_world_counts(physics).contacts,
        .has_body = rw_world_read_body(physics, message->inspect.body, &unused, NULL) == RW_OK,
    };
    if (found.has_body)
        found.body = write_body_state(&context->convert, physics, message->inspect.body);
    if (message->inspect.contacts)
        find_contacts(physics, &context->convert, &found);
    context->reply.which_result = msg_Reply_inspection_tag;
    context->reply.inspection = found;
    return true;
}
