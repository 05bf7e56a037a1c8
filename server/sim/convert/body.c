#include "sim/convert/body.h"

#include <assert.h>

#include "sim/convert/shape.h"

static_assert((int)msg_Body_Kind_DYNAMIC == RW_DYNAMIC && (int)msg_Body_Kind_STATIC == RW_STATIC &&
                  (int)msg_Body_Kind_KINEMATIC == RW_KINEMATIC,
              "a kind has the same number in a message and in the engine");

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

/// The options are the fields that most bodies leave at their defaults. Only the others are
/// written.
static bool read_body_options(converter *c, const msg_Body *body, rw_body_def *def)
{
#define READ(name) def->name = body->has_##name ? body->name : def->name;
    EACH_SCALAR(READ)
    return read_vector(c, "force", body->force, def->force) &&
           read_bivector(c, "torque", body->torque, def->torque) &&
           read_vector(c, "surfaceVelocity", body->surface_velocity, def->surface_velocity) &&
           (!body->has_locked || read_locks(c, &body->locked, def));
}

static void write_body_options(converter *c, const rw_body_def *def, msg_Body *body)
{
    rw_body_def usual = rw_default_body_def();
#define WRITE(name) body->name = def->name, body->has_##name = def->name != usual.name;
    EACH_SCALAR(WRITE)
    body->force = write_unless_zero(c, def->force, c->dimension);
    body->torque = write_unless_zero(c, def->torque, rw_plane_count(c->dimension));
    body->surface_velocity = write_unless_zero(c, def->surface_velocity, c->dimension);
    body->has_locked = def->locked_axes || def->locked_planes;
    body->locked = write_locks(c, def);
}

/// Changes what is given. A character is kinematic unless it says otherwise, and a body that is
/// given another kind stops being one.
static bool read_character(converter *c, const msg_Body *body, rw_body_def *def)
{
    rw_character *character = &def->character;
    if (!body->has_character) {
        character->enabled &= def->kind == RW_KINEMATIC;
        return true;
    }
    const msg_Character *given = &body->character;
    character->enabled = true;
    def->kind = body->has_kind ? def->kind : RW_KINEMATIC;
    character->jump = given->jump != 0 ? given->jump : character->jump;
    character->step_height = given->has_step_height ? given->step_height : character->step_height;
    character->max_slope = given->has_max_slope ? given->max_slope : character->max_slope;
    character->push_mass = given->has_push_mass ? given->push_mass : character->push_mass;
    return read_vector(c, "character.walk", given->walk, character->walk);
}

static void write_character(converter *c, const rw_character *character, msg_Body *body)
{
    if (!character->enabled)
        return;
    body->has_character = true;
    body->character = (msg_Character){
        .walk = write_vector(c, character->walk),
        .jump = character->jump,
        .has_step_height = true,
        .step_height = character->step_height,
        .has_max_slope = true,
        .max_slope = character->max_slope,
        .has_push_mass = true,
        .push_mass = character->push_mass,
    };
}

void read_name(const char *given, const char **name)
{
    if (given && given[0])
        *name = given;
}

bool read_positive(converter *c, const char *field, float value, float *out)
{
    *out = value;
    return value > 0 || fail_field(c->why, field, "must be positive, but is %g", (double)value);
}

static bool read_mass(converter *c, const msg_Body *body, rw_body_def *def)
{
    if (body->has_mass && body->has_density)
        return fail(c->why, FAILURE_INVALID, "give either \"mass\" or \"density\", not both");
    if (body->has_mass)
        return read_positive(c, "mass", body->mass, &def->mass);
    if (!body->has_density)
        return true;
    def->mass = 0;
    return read_positive(c, "density", body->density, &def->density);
}

/// A new shape brings its own centre of mass and inertia, unless they are given with it.
static bool read_distribution(converter *c, const msg_Body *body, rw_mass_def *def)
{
    if (body->which_shape)
        *def = (rw_mass_def){0};
    if (body->inertia.count > 0) {
        def->inertia = body->inertia.items;
        def->inertia_count = (uint32_t)body->inertia.count;
        def->inertia_mass = 0;
    }
    def->has_center |= body->center_of_mass.count > 0;
    return read_vector(c, "centerOfMass", body->center_of_mass, def->center);
}

static void write_distribution(converter *c, const rw_mass_def *def, msg_Body *body)
{
    if (def->has_center)
        body->center_of_mass = write_vector(c, def->center);
    if (def->inertia_count > 0)
        body->inertia = write_floats(c, def->inertia, def->inertia_count);
}

bool read_body_fields(converter *c, const msg_Body *body, rw_body_def *def)
{
    if (body->has_kind)
        def->kind = (rw_body_kind)body->kind;
    read_name(body->name, &def->name);
    read_name(body->layer, &def->layer);
    read_name(body->material, &def->material);
    def->group = body->group ? body->group : def->group;
    return read_vector(c, "position", body->position, def->position) &&
           read_vector(c, "velocity", body->velocity, def->velocity) &&
           read_orientation(c, body->rotation, body->rotor, def->rotor) &&
           read_bivector(c, "spin", body->spin, def->spin) && read_mass(c, body, def) &&
           read_distribution(c, body, &def->distribution) &&
           read_color(c, body->color, &def->color) && read_body_options(c, body, def) &&
           read_character(c, body, def) && (!body->which_shape || read_shape(c, body, &def->shape));
}

bool read_body(converter *c, const msg_Body *body, rw_body_def *def)
{
    *def = rw_default_body_def();
    def->id = body->id;
    return read_body_fields(c, body, def) && (body->which_shape || refuse_missing_shape(c));
}

bool read_impulse(converter *c, const msg_Impulse *message, rw_impulse *impulse)
{
    *impulse = (rw_impulse){.at_point = message->point.count > 0};
    return read_vector(c, "linear", message->linear, impulse->linear) &&
           read_vector(c, "point", message->point, impulse->point) &&
           read_bivector(c, "angular", message->angular, impulse->angular);
}

msg_Body write_body(converter *c, const rw_world *world, uint32_t id)
{
    rw_body_def def;
    rw_world_read_body(world, id, &def, NULL);
    msg_Body body = {
        .id = id,
        .name = arena_copy_text(c->memory, def.name),
        .has_kind = true,
        .kind = (msg_Body_Kind)def.kind,
        .position = write_vector(c, def.position),
        .velocity = write_vector(c, def.velocity),
        .rotor = write_rotor(c, def.rotor),
        .spin = write_bivector(c, def.spin),
        .has_mass = def.mass > 0,
        .mass = def.mass,
        .has_density = def.mass == 0 && def.density != 1,
        .density = def.density,
        .layer = arena_copy_text(c->memory, name_or_default(def.layer)),
        .material = arena_copy_text(c->memory, name_or_default(def.material)),
        .color = write_color(c, def.color),
        .group = def.group[0] ? arena_copy_text(c->memory, def.group) : NULL,
    };
    if (!c->omits_shapes)
        write_shape(c, &def.shape, &body);
    write_distribution(c, &def.distribution, &body);
    write_body_options(c, &def, &body);
    write_character(c, &def.character, &body);
    return body;
}

bool write_shape_of(converter *c, const rw_world *world, uint32_t id, msg_Body *body)
{
    rw_body_def def;
    if (rw_world_read_body(world, id, &def, NULL) != RW_OK)
        return false;
    write_shape(c, &def.shape, body);
    return true;
}

msg_BodyState write_body_state(converter *c, const rw_world *world, uint32_t id)
{
    rw_body_def def;
    rw_world_read_body(world, id, &def, NULL);
    return (msg_BodyState){
        .id = id,
        .name = def.name,
        .position = write_vector(c, def.position),
        .velocity = write_vector(c, def.velocity),
        .rotor = write_rotor(c, def.rotor),
        .spin = write_bivector(c, def.spin),
        .mass = def.kind == RW_DYNAMIC ? def.mass : 0,
        .asleep = def.asleep,
        .grounded = def.character.grounded,
        .layer = name_or_default(def.layer),
    };
}

uint32_list write_body_ids(converter *c, const rw_world *world)
{
    uint32_list ids = {0};
    uint32_t count = rw_world_counts(world).bodies;
    rw_world_read_ids(world, count, LIST_EXTEND(ids, count, c->memory));
    return ids;
}

msg_Teleport write_teleport(converter *c, const rw_world *world, uint32_t id)
{
    msg_BodyState body = write_body_state(c, world, id);
    return (msg_Teleport){id, body.position, body.rotor};
}
