#include "sim/convert/body_options.h"

/// The scalars that have the same name in a message and in the engine.
#define EACH_SCALAR(visit)                                                                         \
    visit(sensor) visit(bullet) visit(asleep) visit(linear_damping) visit(angular_damping)         \
        visit(gravity_scale) visit(disabled)

static uint32_t all_planes(const converter *c)
{
    return (1U << rw_plane_count(c->dimension)) - 1;
}

static bool read_mask(converter *c, const char *field, uint32_list indices, uint32_t count,
                      uint32_t *mask)
{
    *mask = 0;
    for (size_t i = 0; i < indices.count; i++) {
        if (indices.items[i] >= count) {
            fail(c->why, FAILURE_INVALID, "must be from 0 to %u in dimension %u, but is %u",
                 count - 1, c->dimension, indices.items[i]);
            return failure_within_item(c->why, field, i);
        }
        *mask |= 1U << indices.items[i];
    }
    return true;
}

static uint32_list write_mask(converter *c, uint32_t mask)
{
    uint32_list indices = {0};
    for (; mask; mask &= mask - 1)
        *LIST_APPEND(indices, c->memory) = (uint32_t)__builtin_ctz(mask);
    return indices;
}

static bool read_locks(converter *c, const msg_Locks *locks, rw_body_def *def)
{
    if (!read_mask(c, "locked.axes", locks->axes, c->dimension, &def->locked_axes) ||
        !read_mask(c, "locked.planes", locks->planes, rw_plane_count(c->dimension),
                   &def->locked_planes))
        return false;
    if (locks->rotation)
        def->locked_planes = all_planes(c);
    return true;
}

static msg_Locks write_locks(converter *c, const rw_body_def *def)
{
    bool rotation = def->locked_planes == all_planes(c);
    return (msg_Locks){
        .axes = write_mask(c, def->locked_axes),
        .planes = write_mask(c, rotation ? 0 : def->locked_planes),
        .rotation = rotation,
    };
}

bool read_body_options(converter *c, const msg_Body *body, rw_body_def *def)
{
#define READ(name) def->name = body->has_##name ? body->name : def->name;
    EACH_SCALAR(READ)
    return read_vector(c, "force", body->force, def->force) &&
           read_bivector(c, "torque", body->torque, def->torque) &&
           (!body->has_locked || read_locks(c, &body->locked, def));
}

static bool is_zero(const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (values[i] != 0)
            return false;
    }
    return true;
}

void write_body_options(converter *c, const rw_body_def *def, msg_Body *body)
{
    rw_body_def usual = rw_default_body_def();
#define WRITE(name) body->name = def->name, body->has_##name = def->name != usual.name;
    EACH_SCALAR(WRITE)
    if (!is_zero(def->force, c->dimension))
        body->force = write_vector(c, def->force);
    if (!is_zero(def->torque, rw_plane_count(c->dimension)))
        body->torque = write_bivector(c, def->torque);
    body->has_locked = def->locked_axes || def->locked_planes;
    body->locked = write_locks(c, def);
}
