/// The look inside a running world that the viewer takes several times a second.
#include "host/services.h"

#include "convert/body.h"
#include "convert/scene.h"

enum {
    MAX_BODIES_FOR_CONTACTS = 2000,
};

static void append_vector(converter *c, float_list *list, const float *vector)
{
    memcpy(LIST_EXTEND(*list, c->dimension, c->memory), vector, c->dimension * sizeof *vector);
}

/// The engine tells where two bodies touch when they begin to, and in a fresh copy of the world all
/// that touch do so in the first tick.
static bool find_contacts(const world *real, converter *c, msg_Inspection *found)
{
    if (rw_world_counts(real->physics).bodies > MAX_BODIES_FOR_CONTACTS)
        return fail(c->why, FAILURE_LIMIT, "contacts are found in worlds of at most %d bodies",
                    MAX_BODIES_FOR_CONTACTS);
    msg_Scene scene = write_scene(c, real->physics);
    scene.allow_sleep = false;
    scene.substeps = 1;
    world copy;
    if (!world_load(&copy, &scene, (world_options){0}, c->why))
        return false;
    rw_world_step(copy.physics);
    rw_events events = rw_world_events(copy.physics);
    for (size_t i = 0; i < events.count; i++) {
        const rw_event *event = &events.items[i];
        if (event->kind == RW_CONTACT_BEGIN) {
            append_vector(c, &found->contact_points, event->point);
            append_vector(c, &found->contact_normals, event->normal);
        }
    }
    world_free(&copy);
    return true;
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
    if (message->inspect.contacts && !find_contacts(context->world, &context->convert, &found))
        return false;
    context->reply.which_result = msg_Reply_inspection_tag;
    context->reply.inspection = found;
    return true;
}
