#include "world/body_check.h"

#include <string.h>

#include "core/check.h"
#include "rotorwire/probe.h"

rw_status rw_find_body(const rw_world *world, const char *field, uint32_t id, uint32_t *slot,
                       rw_error *error)
{
    *slot = rw_id_map_find(&world->bodies.by_id, id);
    return *slot != RW_NONE ? RW_OK : rw_fail(error, RW_NOT_FOUND, field, "no body %u", id);
}

rw_status rw_check_rotor(const float *given, rw_rotor *rotor, rw_error *error)
{
    memcpy(rotor->c, given, sizeof rotor->c);
    if (!rw_rotor_repair(rotor))
        return rw_fail(error, RW_INVALID, "rotor",
                       "is not a rotation: it must be within 2%% of a product of unit vectors");
    return RW_OK;
}

rw_status rw_check_color(rw_error *error, uint32_t color)
{
    if (color > 0xffffff && color != RW_NO_COLOR)
        return rw_fail(error, RW_INVALID, "color", "must be 0xrrggbb, but is 0x%x", color);
    return RW_OK;
}

rw_status rw_check_impulse(const rw_impulse *impulse, rw_error *error)
{
    const double most = 1e32;
    RW_TRY(rw_check_length(error, "linear", impulse->linear, RW_DIM, most));
    RW_TRY(rw_check_length(error, "angular", impulse->angular, RW_PLANES, most));
    return rw_check_numbers(error, "point", impulse->point, impulse->at_point ? RW_DIM : 0,
                            -RW_MAX_COORDINATE, RW_MAX_COORDINATE);
}

static rw_status check_still(const rw_body_def *def, const char *field, const float *values,
                             int count, rw_error *error)
{
    for (int i = 0; i < count; i++)
        if (values[i] != 0)
            return rw_fail(error, RW_INVALID, field, "must be zero for a %s",
                           def->kind == RW_STATIC ? "static body; a kinematic one can move"
                                                  : "disabled body");
    return RW_OK;
}

static rw_status check_motion(const rw_world *world, const rw_body_def *def,
                              rw_checked_body *checked, rw_error *error)
{
    checked->rotor = RW_NO_TURN;
    checked->velocity = (rw_motion){.c = {0}};
    if (world->expects_progress)
        return RW_OK;
    RW_TRY(rw_check_numbers(error, "position", def->position, RW_DIM, -RW_MAX_COORDINATE,
                            RW_MAX_COORDINATE));
    RW_TRY(rw_check_length(error, "velocity", def->velocity, RW_DIM, RW_MAX_SPEED));
    RW_TRY(rw_check_length(error, "spin", def->spin, RW_PLANES, RW_MAX_SPIN));
    RW_TRY(rw_check_rotor(def->rotor, &checked->rotor, error));
    checked->velocity.linear = rw_vector_from(def->velocity);
    checked->velocity.angular = rw_bivector_from(def->spin);
    if (def->kind != RW_STATIC && !def->disabled)
        return RW_OK;
    RW_TRY(check_still(def, "velocity", def->velocity, RW_DIM, error));
    return check_still(def, "spin", def->spin, RW_PLANES, error);
}

static rw_status check_settings(const rw_body_def *def, rw_error *error)
{
    if ((unsigned)def->kind > RW_KINEMATIC)
        return rw_fail(error, RW_INVALID, "kind", "must be dynamic, static or kinematic");
    RW_TRY(rw_check_name(error, "name", def->name));
    RW_TRY(rw_check_name(error, "group", def->group));
    RW_TRY(rw_check_color(error, def->color));
    RW_TRY(rw_check_number(error, "linear_damping", def->linear_damping, 0, RW_MAX_DAMPING));
    RW_TRY(rw_check_number(error, "angular_damping", def->angular_damping, 0, RW_MAX_DAMPING));
    RW_TRY(rw_check_number(error, "gravity_scale", def->gravity_scale, -RW_MAX_GRAVITY_SCALE,
                           RW_MAX_GRAVITY_SCALE));
    RW_TRY(rw_check_length(error, "surface_velocity", def->surface_velocity, RW_DIM, RW_MAX_SPEED));
    if (def->locked_axes >> RW_DIM)
        return rw_fail(error, RW_INVALID, "locked_axes", "names an axis that %dD lacks", RW_DIM);
    if (def->locked_planes >> RW_PLANES)
        return rw_fail(error, RW_INVALID, "locked_planes", "names a plane that %dD lacks", RW_DIM);
    return RW_OK;
}

static rw_status check_mass(const rw_body_def *def, const rw_shape *shape, float *mass,
                            rw_error *error)
{
    if (def->mass != 0)
        RW_TRY(rw_check_number(error, "mass", def->mass, RW_MIN_MASS, RW_MAX_MASS));
    else if (!(def->density > 0 && isfinite(def->density)))
        return rw_fail(error, RW_INVALID, "density", "must be a positive number, but is %g",
                       def->density);
    double weighed = def->mass != 0 ? def->mass : def->density * shape->volume;
    if (def->kind != RW_DYNAMIC)
        weighed = 0;
    else if (weighed < RW_MIN_MASS || weighed > RW_MAX_MASS)
        return rw_fail(error, RW_INVALID, "density",
                       "gives this shape %g kg, but a mass must be from %g to %g", weighed,
                       RW_MIN_MASS, RW_MAX_MASS);
    *mass = (float)weighed;
    return RW_OK;
}

/// `mass` is 0 for a body that is not dynamic, which keeps a force without feeling it. A force or a
/// torque that is NULL passes.
static rw_status check_loads(float mass, const rw_shape *shape, const float *force,
                             const float *torque, rw_error *error)
{
    double most = mass > 0 ? (double)RW_MAX_ACCELERATION * mass : RW_MAX_MASS;
    if (force)
        RW_TRY(rw_check_length(error, "force", force, RW_DIM, most));
    if (!torque)
        return RW_OK;
    float least_moment = shape->moments.c[0];
    RW_EACH_PLANE (p)
        least_moment = rw_min(least_moment, shape->moments.c[p]);
    return rw_check_length(error, "torque", torque, RW_PLANES,
                           mass > 0 ? most * least_moment : most);
}

/// A step goes by the centre of mass and a definition by the origin, so a body that the step has
/// kept must pass in spite of the rounding between the two.
static bool starts_in_bounds(const rw_world *world, const rw_body_def *def,
                             const rw_checked_body *checked)
{
    rw_pose pose = {rw_vector_from(def->position), rw_rotor_frame(checked->rotor)};
    float offset = rw_length(checked->shape->centre);
    float rounding = offset > 0 ? 1e-3f * offset + 1e-6f * rw_length(pose.origin) : 0;
    return rw_is_in_bounds(world, rw_to_world(&pose, checked->shape->centre), rounding);
}

static rw_status check_with_shape(const rw_world *world, const rw_body_def *def,
                                  rw_checked_body *checked, rw_error *error)
{
    if (def->kind != RW_STATIC && !world->expects_progress &&
        !starts_in_bounds(world, def, checked))
        return rw_fail(error, RW_INVALID, "position", "lies outside the world's bounds");
    return check_loads(checked->mass, checked->shape, def->force, def->torque, error);
}

static rw_status check_weighed(rw_world *world, const rw_body_def *def, rw_checked_body *checked,
                               rw_error *error)
{
    if (def->kind != RW_STATIC && checked->shape->static_only)
        return rw_fail(error, RW_INVALID, "kind",
                       "must be static, since the shape has no finite volume");
    RW_TRY(check_mass(def, checked->shape, &checked->mass, error));
    // A body that is not dynamic has its inertia for the mass that it would have.
    double mass = def->mass != 0 ? def->mass : def->density * checked->shape->volume;
    RW_TRY(rw_shapes_distribute(&world->shapes, &def->distribution,
                                (float)fmin(fmax(mass, RW_MIN_MASS), RW_MAX_MASS), &checked->shape,
                                error));
    return check_with_shape(world, def, checked, error);
}

rw_status rw_check_body(rw_world *world, const rw_body_def *def, rw_checked_body *checked,
                        rw_error *error)
{
    RW_TRY(check_settings(def, error));
    RW_TRY(rw_check_character(def, error));
    RW_TRY(check_motion(world, def, checked, error));
    RW_TRY(rw_names_find(&world->tables.layers, "layer", def->layer, &checked->layer, error));
    RW_TRY(rw_names_find(&world->tables.materials, "material", def->material, &checked->material,
                         error));
    RW_TRY(rw_shapes_acquire(&world->shapes, &world->tables, &def->shape, &checked->shape, error));
    rw_status status = check_weighed(world, def, checked, error);
    if (status != RW_OK)
        rw_shapes_release(&world->shapes, checked->shape);
    return status;
}

rw_status rw_check_body_motion(const rw_world *world, uint32_t slot, const rw_body_def *def,
                               rw_checked_body *checked, rw_error *error)
{
    const rw_body *body = rw_body_at(world, slot);
    *checked =
        (rw_checked_body){.shape = body->shape, .layer = body->layer, .material = body->material};
    RW_TRY(check_motion(world, def, checked, error));
    RW_TRY(check_mass(def, checked->shape, &checked->mass, error));
    RW_TRY(check_with_shape(world, def, checked, error));
    checked->shape->users++;
    return RW_OK;
}

rw_status rw_world_check_body(rw_world *world, const rw_body_def *def, rw_error *error)
{
    uint32_t slot;
    rw_checked_body checked;
    RW_TRY(rw_find_body(world, "id", def->id, &slot, error));
    RW_TRY(rw_check_body(world, def, &checked, error));
    rw_shapes_release(&world->shapes, checked.shape);
    return RW_OK;
}

rw_status rw_world_check_force(const rw_world *world, uint32_t id, const float *force,
                               const float *torque, rw_error *error)
{
    uint32_t slot;
    RW_TRY(rw_find_body(world, "id", id, &slot, error));
    const rw_body *body = rw_body_at(world, slot);
    float mass = body->given_kind == RW_DYNAMIC ? body->given_mass : 0;
    return check_loads(mass, body->shape, force, torque, error);
}
