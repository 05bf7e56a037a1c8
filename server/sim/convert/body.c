#include "sim/convert/body.h"

#include <assert.h>

#include "sim/convert/body_options.h"
#include "sim/convert/character.h"
#include "sim/convert/shape.h"

static_assert((int)msg_Body_Kind_DYNAMIC == RW_DYNAMIC && (int)msg_Body_Kind_STATIC == RW_STATIC &&
                  (int)msg_Body_Kind_KINEMATIC == RW_KINEMATIC,
              "a kind has the same number in a message and in the engine");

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

bool read_body_fields(converter *c, const msg_Body *body, rw_body_def *def)
{
    if (body->has_kind)
        def->kind = (rw_body_kind)body->kind;
    read_name(body->name, &def->name);
    read_name(body->layer, &def->layer);
    read_name(body->material, &def->material);
    return read_vector(c, "position", body->position, def->position) &&
           read_vector(c, "velocity", body->velocity, def->velocity) &&
           read_orientation(c, body->rotation, body->rotor, def->rotor) &&
           read_bivector(c, "spin", body->spin, def->spin) && read_mass(c, body, def) &&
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
    };
    if (!c->omits_shapes)
        write_shape(c, &def.shape, &body);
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
    rw_world_read_ids(world, LIST_EXTEND(ids, rw_world_counts(world).bodies, c->memory));
    return ids;
}
