#include "sim/checks.h"

#include <inttypes.h>

#include "base/duration.h"
#include "base/text.h"

/// Of processor time, for a command of many parts from anyone but an admin.
#define MAX_COMMAND_TIME (100 * MILLISECOND)

enum {
    MAX_PLAYERS_PARTS = 32, ///< of a compound; each may take milliseconds to build
};

static bool within(failure *why, const char *field)
{
    return field[0] && failure_within(why, field);
}

bool check_may_touch(const command_context *context, const char *field, uint32_t body)
{
    const char *owner = context->player ? texts_get(&context->world->owners, body) : NULL;
    if (!owner || strcmp(owner, context->player) == 0 ||
        !body_exists(context->world->physics, body))
        return true;
    fail(context->convert.why, FAILURE_FORBIDDEN, "the body %u belongs to \"%s\"", body,
         excerpt_of(span_of(owner)).text);
    return within(context->convert.why, field);
}

bool check_may_touch_joint(const command_context *context, const rw_joint_def *joint)
{
    return check_may_touch(context, "", joint->body) && check_may_touch(context, "", joint->base);
}

bool check_may_give_owner(const command_context *context, uint32_t body, const char *owner)
{
    failure *why = context->convert.why;
    size_t size = span_of(owner).size;
    if (!check_size(why, "owner", size, MAX_IDENTITY_BYTES))
        return false;
    if (!context->player || size == 0)
        return true;
    if (strcmp(owner, context->player) != 0)
        fail(why, FAILURE_FORBIDDEN, "a player can give only its own identity, which is \"%s\"",
             context->player);
    else if (body != 0 && !texts_get(&context->world->owners, body))
        fail(why, FAILURE_FORBIDDEN, "a player cannot take a body that is everybody's");
    else
        return true;
    return failure_within(why, "owner");
}

bool check_may_give_id(const command_context *context, uint32_t id, uint32_t last_id)
{
    if (!context->player || id <= (uint64_t)last_id + 1)
        return true;
    fail(context->convert.why, FAILURE_FORBIDDEN, "a player cannot skip ids; leave it out");
    return failure_within(context->convert.why, "id");
}

static bool check_limit(const command_context *context, const char *things, uint64_t wanted,
                        uint32_t limit)
{
    return wanted <= limit ||
           fail(context->convert.why, FAILURE_LIMIT,
                "the world would have %" PRIu64 " %s, but the limit is %u", wanted, things, limit);
}

bool check_body_limit(const command_context *context)
{
    rw_counts counts = rw_world_counts(context->world->physics);
    return !context->limits ||
           check_limit(context, "bodies", counts.bodies + counts.soft_bodies + 1,
                       context->limits->bodies);
}

bool check_joint_limit(const command_context *context)
{
    return !context->limits ||
           check_limit(context, "joints",
                       rw_world_list_joints(context->world->physics, 0, 0, NULL) + 1,
                       context->limits->joints);
}

/// A generator's nodes are counted before it has made them, which is the costly part.
static uint64_t count_nodes(const rw_soft_def *def, uint32_t dimension)
{
    const rw_generator *generator = &def->generator;
    uint32_t axes = generator->kind == RW_ROPE ? 1 : dimension - (generator->kind == RW_CLOTH);
    uint64_t count = 1;
    for (uint32_t axis = 0; axis < axes && count <= UINT32_MAX; axis++)
        count *= generator->counts[generator->kind == RW_SOFT_BALL ? 0 : axis];
    return generator->kind == RW_NO_GENERATOR ? def->node_count : count;
}

bool check_node_limit(const command_context *context, const rw_soft_def *added)
{
    if (!context->limits)
        return true;
    uint64_t count = count_nodes(added, context->world->dimension);
    return count > RW_MAX_SOFT_NODES || // which the engine refuses, and names the field
           check_limit(context, "soft nodes",
                       rw_world_counts(context->world->physics).soft_nodes + count,
                       context->limits->soft_nodes);
}

static size_t points_of(const rw_shape_def *shape)
{
    return shape->kind == RW_HULL ? shape->hull.point_count : 0;
}

bool check_shape_size(const command_context *context, const rw_shape_def *shape)
{
    bool is_compound = shape->kind == RW_COMPOUND;
    if (is_compound && context->player && context->limits &&
        !check_count(context->convert.why, "compound.parts", shape->compound.part_count,
                     MAX_PLAYERS_PARTS))
        return false;
    size_t count = points_of(shape);
    for (uint32_t i = 0; is_compound && i < shape->compound.part_count; i++)
        count += points_of(&shape->compound.parts[i].shape);
    if (!context->limits || count <= context->limits->hull_points)
        return true;
    fail(context->convert.why, FAILURE_LIMIT, "has %zu hull points, but the limit is %u", count,
         context->limits->hull_points);
    return failure_within(context->convert.why, is_compound ? "compound" : "hull");
}

void start_timing(command_context *context)
{
    if (context->limits && context->limits->cpu_time && context->player)
        context->deadline = context->limits->cpu_time() + MAX_COMMAND_TIME;
}

bool check_time(const command_context *context)
{
    return context->deadline == 0 || context->limits->cpu_time() <= context->deadline ||
           fail(context->convert.why, FAILURE_LIMIT,
                "the command has used up its %d ms here; send it in smaller parts",
                (int)(MAX_COMMAND_TIME / MILLISECOND));
}
