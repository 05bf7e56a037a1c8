#include "stream/interest.h"

#include <math.h>

#include "base/text.h"

static float dot(uint32_t dimension, const float *a, const float *b)
{
    float sum = 0;
    for (uint32_t i = 0; i < dimension; i++)
        sum += a[i] * b[i];
    return sum;
}

static bool check_positive(failure *why, const char *field, float value)
{
    return value > 0 || fail_field(why, field, "must be positive, but is %g", (double)value);
}

static bool read_slab(converter *c, const msg_Slab *message, slab *read)
{
    *read = (slab){.offset = message->offset, .half_width = message->half_width};
    if (!read_vector(c, "normal", message->normal, read->normal))
        return false;
    double length = 0;
    for (uint32_t i = 0; i < c->dimension; i++)
        length = hypot(length, read->normal[i]);
    if (length == 0)
        return fail_field(c->why, "normal", "must not be zero");
    for (uint32_t i = 0; i < c->dimension; i++)
        read->normal[i] = (float)(read->normal[i] / length);
    return read->half_width >= 0 ||
           fail_field(c->why, "halfWidth", "must not be negative, but is %g",
                      (double)read->half_width);
}

static bool read_region(converter *c, const rw_world *world, const msg_Interest *message,
                        interest *wanted)
{
    rw_body_def followed;
    wanted->follow = message->follow;
    wanted->has_centre = message->centre.count > 0 || message->follow;
    wanted->radius = message->radius;
    if (message->follow && message->centre.count > 0)
        return fail_field(c->why, "follow", "must not be given together with a centre");
    if (message->follow && rw_world_read_body(world, message->follow, &followed, &c->error))
        return fail(c->why, FAILURE_NOT_FOUND, "no rigid body %u", message->follow) ||
               failure_within(c->why, "follow");
    if (message->has_radius && !wanted->has_centre)
        return fail_field(c->why, "radius", "must have a centre, or a body to follow");
    if (!read_vector(c, "centre", message->centre, wanted->centre) ||
        (message->has_radius && !check_positive(c->why, "radius", message->radius)) ||
        !check_count(c->why, "slabs", message->slabs.count, MAX_INTEREST_SLABS))
        return false;
    for (size_t i = 0; i < message->slabs.count; i++) {
        if (!read_slab(c, &message->slabs.items[i], LIST_APPEND(wanted->slabs, c->memory)))
            return failure_within_item(c->why, "slabs", i);
    }
    return true;
}

static bool read_layers(converter *c, const rw_world *world, string_list names, interest *wanted)
{
    if (!check_count(c->why, "layers", names.count, MAX_INTEREST_LAYERS))
        return false;
    uint32_t count = rw_world_layer_count(world);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = name_or_default(names.items[i]);
        uint32_t index = 0;
        while (index < count && strcmp(rw_world_layer_name(world, index), name) != 0)
            index++;
        if (index == count)
            return fail(c->why, FAILURE_NOT_FOUND, "no layer \"%s\"",
                        excerpt_of(span_of(name)).text) ||
                   failure_within_item(c->why, "layers", i);
        *LIST_APPEND(wanted->layers, c->memory) = arena_copy_text(c->memory, name);
    }
    if (names.count > 0)
        wanted->layer_is_wanted = arena_allocate(c->memory, RW_MAX_LAYERS * sizeof(bool));
    return true;
}

/// A body that has gone is let pass, since the client may not have heard of that yet.
static bool read_bodies(converter *c, uint32_t last_id, uint32_list ids, interest *wanted)
{
    if (!check_count(c->why, "bodies", ids.count, MAX_INTEREST_BODIES))
        return false;
    for (size_t i = 0; i < ids.count; i++) {
        if (ids.items[i] == 0 || ids.items[i] > last_id)
            return fail(c->why, FAILURE_NOT_FOUND, "no body %u", ids.items[i]) ||
                   failure_within_item(c->why, "bodies", i);
        *LIST_APPEND(wanted->bodies, c->memory) = ids.items[i];
    }
    if (ids.count > 0)
        ids_sort(wanted->bodies);
    return true;
}

bool read_interest(converter *c, const rw_world *world, uint32_t last_id,
                   const msg_Interest *message, interest *wanted)
{
    *wanted = (interest){0};
    return read_bodies(c, last_id, message->bodies, wanted) &&
           read_layers(c, world, message->layers, wanted) && read_region(c, world, message, wanted);
}

void interest_forget_world(interest *wanted)
{
    wanted->layers_known = 0;
}

static void catch_up(interest *wanted, const rw_world *world)
{
    rw_body_def followed;
    rw_error ignored;
    if (wanted->follow && rw_world_read_body(world, wanted->follow, &followed, &ignored) == RW_OK)
        memcpy(wanted->centre, followed.position, sizeof wanted->centre);
    uint32_t count = wanted->layers.count > 0 ? rw_world_layer_count(world) : 0;
    for (; wanted->layers_known < count; wanted->layers_known++) {
        const char *name = rw_world_layer_name(world, wanted->layers_known);
        bool found = false;
        for (size_t i = 0; i < wanted->layers.count && !found; i++)
            found = strcmp(wanted->layers.items[i], name) == 0;
        wanted->layer_is_wanted[wanted->layers_known] = found;
    }
}

static size_t point_count(const pose *body)
{
    return body->nodes ? body->nodes : 1;
}

float interest_distance(const interest *wanted, uint32_t dimension, const pose *body)
{
    float least = wanted->has_centre ? HUGE_VALF : 0;
    for (size_t point = 0; point < point_count(body) && least > 0; point++) {
        float offset[RW_MAX_DIMENSION];
        for (uint32_t i = 0; i < dimension; i++)
            offset[i] = body->positions[point * dimension + i] - wanted->centre[i];
        least = fminf(least, dot(dimension, offset, offset));
    }
    return sqrtf(least);
}

/// A soft body with nodes on both sides counts, even if none is inside.
static bool reaches_into(const slab *region, uint32_t dimension, const pose *body, float reach)
{
    bool above_floor = false;
    bool below_ceiling = false;
    for (size_t point = 0; point < point_count(body); point++) {
        float height =
            dot(dimension, region->normal, &body->positions[point * dimension]) - region->offset;
        above_floor |= height + reach >= -region->half_width;
        below_ceiling |= height - reach <= region->half_width;
    }
    return above_floor && below_ceiling;
}

static bool takes_in(const interest *wanted, uint32_t dimension, const pose *body,
                     rw_body_outline outline)
{
    if (wanted->bodies.count > 0) {
        bool is_named = ids_hold(wanted->bodies, body->id);
        if (is_named || (!wanted->layers.count && wanted->radius == 0 && !wanted->slabs.count))
            return is_named;
    }
    if (wanted->layers.count > 0 && !wanted->layer_is_wanted[outline.layer])
        return false;
    for (size_t i = 0; i < wanted->slabs.count; i++) {
        if (!reaches_into(&wanted->slabs.items[i], dimension, body, outline.reach))
            return false;
    }
    return wanted->radius == 0 ||
           interest_distance(wanted, dimension, body) <= wanted->radius + outline.reach;
}

pose_list interest_select(interest *wanted, const view *seen, arena *memory)
{
    catch_up(wanted, seen->world);
    pose_list chosen = {arena_allocate(memory, seen->poses.count * sizeof(pose)), 0};
    for (size_t i = 0; i < seen->poses.count; i++) {
        if (takes_in(wanted, seen->dimension, &seen->poses.items[i], seen->outlines[i]))
            chosen.items[chosen.count++] = seen->poses.items[i];
    }
    return chosen;
}
