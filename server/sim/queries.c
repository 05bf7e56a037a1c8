/// The commands that only read a world.
#include "sim/handlers.h"

#include "sim/checks.h"
#include "sim/convert/body.h"
#include "sim/convert/shape.h"

enum {
    MAX_RAYS = 65536,
    MAX_CONTACTS_SHOWN = 10000,
};

static rw_filter read_filter(const msg_Filter *filter)
{
    return (rw_filter){
        .layers = filter->layers.items,
        .layer_count = (uint32_t)filter->layers.count,
        .as_layer = span_of(filter->as_layer).size > 0 ? filter->as_layer : NULL,
        .ignored_body = filter->ignored_body,
        .sensors = filter->sensors,
    };
}

/// The engine names a field without the part of the command that holds it.
static bool query_ok(converter *c, rw_status status)
{
    if (engine_ok(c, status))
        return true;
    const char *field = c->error.field;
    if (strcmp(field, "layers") == 0 || strcmp(field, "as_layer") == 0)
        return failure_within(c->why, "filter");
    bool of_shape =
        strchr(field, '.') || strncmp(field, "position", 8) == 0 || strcmp(field, "rotor") == 0;
    return of_shape && failure_within(c->why, "shape");
}

static msg_RayHit write_hit(converter *c, const rw_hit *hit)
{
    if (hit->body == 0)
        return (msg_RayHit){0};
    return (msg_RayHit){.body = hit->body,
                        .distance = hit->distance,
                        .normal = write_vector(c, hit->normal),
                        .point = write_vector(c, hit->point),
                        .part = hit->part};
}

static bool answer_with(command_context *context, const rw_hit *hit)
{
    context->reply.which_result = hit->body != 0 ? msg_Reply_hit_tag : 0;
    context->reply.hit = write_hit(&context->convert, hit);
    return true;
}

static bool cast_ray(command_context *context, const msg_RayCast *cast, const msg_Filter *fallback,
                     rw_hit *hit)
{
    converter *c = &context->convert;
    rw_filter filter = read_filter(cast->has_filter ? &cast->filter : fallback);
    rw_ray_def ray = {.max_distance = cast->has_max_distance ? cast->max_distance : RW_MAX_CAST};
    return read_vector(c, "origin", cast->origin, ray.origin) &&
           read_vector(c, "direction", cast->direction, ray.direction) &&
           query_ok(c,
                    rw_world_cast_rays(context->world->physics, &ray, 1, &filter, hit, &c->error));
}

bool query_ray_cast(command_context *context, const msg_ClientMessage *message)
{
    rw_hit hit;
    return cast_ray(context, &message->ray_cast, &message->ray_cast.filter, &hit) &&
           answer_with(context, &hit);
}

bool query_ray_casts(command_context *context, const msg_ClientMessage *message)
{
    const msg_RayCasts *casts = &message->ray_casts;
    if (!check_count(context->convert.why, "rays", casts->rays.count, MAX_RAYS))
        return false;
    msg_RayHits answer = {0};
    start_timing(context);
    for (size_t i = 0; i < casts->rays.count; i++) {
        rw_hit hit;
        const msg_RayCast *ray = &casts->rays.items[i];
        bool is_untimed =
            !ray->has_tick || fail_field(context->convert.why, "tick",
                                         "must be given beside \"rays\", for all the rays");
        if (!is_untimed || !check_time(context) || !cast_ray(context, ray, &casts->filter, &hit))
            return failure_within_item(context->convert.why, "rays", i);
        *LIST_APPEND(answer.hits, context->convert.memory) = write_hit(&context->convert, &hit);
    }
    context->reply.which_result = msg_Reply_hits_tag;
    context->reply.hits = answer;
    return true;
}

static bool read_probe(command_context *context, const msg_Part *given, rw_part_def *probe)
{
    if (span_of(given->layer).size > 0)
        return fail_field(context->convert.why, "shape.layer",
                          "is only for a part of a body; give \"asLayer\" in the filter");
    return (read_part(&context->convert, given, probe) &&
            check_shape_size(context, &probe->shape)) ||
           failure_within(context->convert.why, "shape");
}

bool query_shape_cast(command_context *context, const msg_ClientMessage *message)
{
    converter *c = &context->convert;
    const msg_ShapeCast *cast = &message->shape_cast;
    rw_filter filter = read_filter(&cast->filter);
    float direction[RW_MAX_DIMENSION] = {0};
    float distance = cast->has_max_distance ? cast->max_distance : RW_MAX_CAST;
    rw_part_def shape = {0};
    rw_hit hit;
    return read_probe(context, &cast->shape, &shape) &&
           read_vector(c, "direction", cast->direction, direction) &&
           query_ok(c, rw_world_cast_shape(context->world->physics, &shape, direction, distance,
                                           &filter, &hit, &c->error)) &&
           answer_with(context, &hit);
}

bool query_overlap(command_context *context, const msg_ClientMessage *message)
{
    converter *c = &context->convert;
    rw_filter filter = read_filter(&message->overlap.filter);
    rw_part_def shape = {0};
    if (!read_probe(context, &message->overlap.shape, &shape))
        return false;
    uint32_t *ids, count = 256, capacity;
    do {
        capacity = count;
        ids = arena_allocate(c->memory, capacity * sizeof *ids);
        if (!query_ok(c, rw_world_overlap(context->world->physics, &shape, &filter, ids, capacity,
                                          &count, &c->error)))
            return false;
    } while (count > capacity);
    context->reply.which_result = msg_Reply_overlaps_tag;
    context->reply.overlaps = (msg_Overlaps){{ids, count}};
    return true;
}

bool query_scene(command_context *context, const msg_ClientMessage *message)
{
    (void)message;
    context->reply.which_result = msg_Reply_scene_tag;
    context->reply.scene = world_describe(context->world, &context->convert);
    // A scene is to be kept, and what a client holds with the mouse would hang there for ever.
    msg_Scene *scene = &context->reply.scene;
    size_t kept = 0;
    for (size_t i = 0; i < scene->joints.count; i++) {
        if (scene->joints.items[i].holder == 0)
            scene->joints.items[kept++] = scene->joints.items[i];
    }
    scene->joints.count = kept;
    return true;
}

static void find_contacts(const rw_world *physics, converter *c, msg_Inspection *found)
{
    uint32_t count = found->contacts < MAX_CONTACTS_SHOWN ? found->contacts : MAX_CONTACTS_SHOWN;
    if (count == 0)
        return;
    size_t floats = (size_t)count * c->dimension;
    rw_world_read_contacts(physics, count, LIST_EXTEND(found->contact_points, floats, c->memory),
                           LIST_EXTEND(found->contact_normals, floats, c->memory));
}

bool query_inspect(command_context *context, const msg_ClientMessage *message)
{
    const rw_world *physics = context->world->physics;
    rw_totals totals = rw_world_totals(physics);
    rw_body_def unused;
    msg_Inspection found = {
        .kinetic_energy = totals.kinetic_energy,
        .potential_energy = totals.potential_energy,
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
