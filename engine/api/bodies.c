/// Adding, changing, reading and removing rigid bodies.
#include "api/bodies.h"

#include "core/check.h"
#include "core/tuning.h"
#include "joints/store.h"
#include "soft/hooks.h"
#include "world/body_check.h"
#include "world/colliders.h"
#include "world/island.h"
#include "world/statics.h"

void rw_refit_colliders(rw_world *world, uint32_t slot)
{
    rw_place_colliders(world, slot);
    if (world->softs)
        rw_wake_soft_near(world, slot);
}

void rw_wake_with_neighbours(rw_world *world, uint32_t slot)
{
    rw_wake(world, slot);
    rw_visit_neighbours(world, slot, rw_wake);
    if (world->softs)
        rw_wake_soft_near(world, slot);
    RW_EACH_EDGE (edge, world, slot)
        rw_activate_pair(world, edge / 2);
}

static bool are_equal(const float *a, const float *b, int count)
{
    for (int i = 0; i < count; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

static void write_text(char **kept, const char *given)
{
    if (given == *kept)
        return;
    char *copy = rw_copy_text(given); // which may lie in the old one
    rw_free(*kept);
    *kept = copy;
}

static void write_settings(rw_body *body, const rw_body_def *def, const rw_checked_body *checked)
{
    write_text(&body->name, def->name);
    write_text(&body->group, def->group);
    body->color = def->color;
    body->given_kind = def->kind;
    body->kind = def->disabled ? RW_STATIC : def->kind;
    body->disabled = def->disabled;
    body->shape = checked->shape;
    body->skin = rw_min(RW_CONTACT_MARGIN / 2, RW_SKIN_FRACTION * body->shape->outer_radius);
    body->layer = checked->layer;
    body->material = checked->material;
    body->sensor = def->sensor;
    body->bullet = def->bullet;
    body->mass = def->disabled ? 0 : checked->mass;
    body->given_mass = def->kind == RW_DYNAMIC ? checked->mass : def->mass;
    body->density = def->mass == 0 ? def->density : 1;
    body->gravity_scale = def->gravity_scale;
    body->linear_damping = def->linear_damping;
    body->angular_damping = def->angular_damping;
    body->locked_axes = def->locked_axes;
    body->locked_planes = def->locked_planes;
    body->force = rw_vector_from(def->force);
    body->torque = rw_bivector_from(def->torque);
    body->surface_velocity = rw_vector_from(def->surface_velocity);
    const float none[RW_MAX_PLANES] = {0};
    body->conveys = !are_equal(def->surface_velocity, none, RW_DIM);
    body->forced = !are_equal(def->force, none, RW_DIM) ||
                   !are_equal(def->torque, none, RW_PLANES) || def->linear_damping > 0 ||
                   def->angular_damping > 0 || def->locked_axes != 0;
    body->tumbles = body->kind == RW_DYNAMIC && !body->shape->isotropic && def->locked_planes == 0;
}

/// Writes all but the body's place in the broad phase. What is derived from a value that has not
/// changed is kept, since deriving it again would round differently.
static void write_body(rw_world *world, uint32_t slot, const rw_body_def *def,
                       const rw_checked_body *checked)
{
    rw_body *body = rw_body_at(world, slot);
    rw_motion *velocity = &world->bodies.states[slot].velocity;
    bool same_turn =
        body->shape == checked->shape && are_equal(body->rotor.c, def->rotor, RW_EVEN_BLADES);
    bool same_pose = same_turn && are_equal(body->pose.origin.c, def->position, RW_DIM);
    bool same_momentum =
        same_turn && body->tumbles && are_equal(velocity->angular.c, def->spin, RW_PLANES);

    world->bodies.static_count += (def->kind == RW_STATIC) - (body->given_kind == RW_STATIC);
    world->bodies.conveyor_count -= body->conveys;
    write_settings(body, def, checked);
    world->bodies.conveyor_count += body->conveys;
    if (!same_turn)
        body->rotor = checked->rotor;
    if (!same_pose) {
        body->pose = (rw_pose){rw_vector_from(def->position), rw_rotor_frame(body->rotor)};
        body->centre = body->pose.origin;
        body->remainder = (rw_vector){0};
        rw_shift_centre(body, rw_rotate(&body->pose.frame, body->shape->centre));
    }
    rw_motion before = *velocity;
    *velocity = rw_apply_locks(body, checked->velocity);
    if (!same_pose)
        rw_restart_joints_of(world, slot);
    else if (!are_equal(before.c, velocity->c, RW_DIM + RW_PLANES))
        rw_match_armatures_of(world, slot);
    if (!body->tumbles)
        body->momentum = (rw_bivector){0};
    else if (!same_momentum)
        body->momentum = rw_angular_momentum(body, velocity->angular);
    rw_update_inverse_mass(&world->bodies, slot);
    rw_update_surface_velocity(&world->bodies, slot);
    rw_characters_write(&world->characters, body->id, &def->character);
}

static bool is_moving(const rw_world *world, uint32_t slot)
{
    const float rest[RW_MOTION_LENGTH] = {0};
    return !are_equal(world->bodies.states[slot].velocity.c, rest, RW_MOTION_LENGTH);
}

static rw_status check_room(const rw_world *world, rw_error *error)
{
    if (world->bodies.by_id.size >= RW_MAX_BODIES)
        return rw_fail(error, RW_LIMIT, "", "a world holds at most %d bodies", RW_MAX_BODIES);
    return RW_OK;
}

rw_status rw_world_add_body(rw_world *world, const rw_body_def *def, uint32_t *id, rw_error *error)
{
    uint32_t new_id;
    rw_checked_body checked;
    RW_TRY(check_room(world, error));
    RW_TRY(rw_choose_id(def->id, world->last_id, &new_id, error));
    RW_TRY(rw_check_body(world, def, &checked, error));

    uint32_t slot = rw_bodies_alloc_slot(&world->bodies);
    rw_body *body = rw_body_at(world, slot);
    body->id = world->last_id = new_id;
    body->tolerance = 1;
    body->awake_at = body->first_collider = body->first_edge = body->first_joint = RW_NONE;
    rw_id_map_add(&world->bodies.by_id, new_id, slot);
    write_body(world, slot, def, &checked);
    bool starts_awake = body->kind == RW_DYNAMIC && !(def->asleep && world->def.allow_sleep);
    rw_set_awake(world, slot, starts_awake || is_moving(world, slot));
    rw_add_colliders(world, slot);
    rw_refit_colliders(world, slot);
    if (id)
        *id = new_id;
    return RW_OK;
}

void rw_rewrite_body(rw_world *world, uint32_t slot, const rw_body_def *def,
                     const rw_checked_body *checked)
{
    rw_wake_with_neighbours(world, slot);
    rw_note_change_of(world, slot);
    rw_body *body = rw_body_at(world, slot);
    rw_shape *old_shape = body->shape;
    bool rebuilt = rw_geometry_of(old_shape) != rw_geometry_of(checked->shape) ||
                   body->given_kind != def->kind || body->sensor != def->sensor ||
                   body->disabled != def->disabled;
    bool same_group =
        body->group ? rw_is_in_group(body, def->group) : !def->group || !def->group[0];
    bool keeps_proxies = !rebuilt && same_group && old_shape == checked->shape &&
                         body->kind == RW_STATIC && body->layer == checked->layer &&
                         are_equal(body->pose.origin.c, def->position, RW_DIM) &&
                         are_equal(body->rotor.c, def->rotor, RW_EVEN_BLADES);
    if (rebuilt) {
        rw_set_level(world, slot, 0, false);
        rw_remove_colliders(world, slot);
    }
    if (rebuilt || old_shape != checked->shape || body->mass != checked->mass)
        rw_replan_joints_of(world, slot);
    write_body(world, slot, def, checked);
    rw_shapes_release(&world->shapes, old_shape);
    rw_set_awake(world, slot, body->kind == RW_DYNAMIC || is_moving(world, slot));
    if (rebuilt)
        rw_add_colliders(world, slot);
    if (!keeps_proxies) {
        rw_drop_ignored_pairs(world, slot);
        rw_refit_colliders(world, slot);
    }
}

rw_status rw_world_write_body(rw_world *world, const rw_body_def *def, rw_error *error)
{
    uint32_t slot;
    rw_checked_body checked;
    RW_TRY(rw_find_body(world, "id", def->id, &slot, error));
    RW_TRY(rw_check_body(world, def, &checked, error));
    rw_rewrite_body(world, slot, def, &checked);
    return RW_OK;
}

void rw_remove_body_at(rw_world *world, uint32_t slot)
{
    rw_body *body = rw_body_at(world, slot);
    rw_wake_with_neighbours(world, slot);
    rw_note_change_of(world, slot);
    rw_remove_joints_of(world, slot, false);
    if (world->softs)
        rw_detach_soft_from(world, body->id);
    rw_characters_write(&world->characters, body->id, &(rw_character){0});
    rw_remove_colliders(world, slot);
    rw_set_awake(world, slot, false);
    world->bodies.static_count -= body->given_kind == RW_STATIC;
    rw_shapes_release(&world->shapes, body->shape);
    rw_id_map_remove(&world->bodies.by_id, body->id);
    rw_bodies_release_slot(&world->bodies, slot);
}

rw_status rw_world_remove_body(rw_world *world, uint32_t id, rw_error *error)
{
    if (rw_is_soft(world, id))
        return rw_remove_soft(world, id);
    uint32_t slot;
    RW_TRY(rw_find_body(world, "id", id, &slot, error));
    rw_remove_body_at(world, slot);
    return RW_OK;
}

static rw_status check_result(rw_error *error, const char *field, float length, float limit,
                              const char *unit)
{
    if (!(length <= limit))
        return rw_fail(error, RW_INVALID, field,
                       "is too large for this body: it would pass the limit of %g %s", limit, unit);
    return RW_OK;
}

rw_status rw_world_apply_impulse(rw_world *world, uint32_t id, const rw_impulse *impulse,
                                 rw_error *error)
{
    if (rw_is_soft(world, id))
        return rw_apply_soft_impulse(world, id, impulse, error);
    uint32_t slot;
    RW_TRY(rw_find_body(world, "id", id, &slot, error));
    rw_body *body = rw_body_at(world, slot);
    if (body->kind != RW_DYNAMIC)
        return rw_fail(error, RW_INVALID, "id",
                       "body %u is %s, and only a dynamic body takes an impulse", id,
                       body->disabled            ? "disabled"
                       : body->kind == RW_STATIC ? "static"
                                                 : "kinematic");
    RW_TRY(rw_check_impulse(impulse, error));
    rw_vector linear = rw_vector_from(impulse->linear);
    rw_bivector angular = rw_bivector_from(impulse->angular);
    if (impulse->at_point) {
        rw_vector arm = rw_sub(rw_vector_from(impulse->point), body->centre);
        angular = rw_bivector_add(angular, rw_wedge(arm, linear));
    }
    rw_motion after =
        rw_motion_add_scaled(world->bodies.states[slot].velocity,
                             rw_response_to(&world->bodies, slot, linear, angular), 1);
    RW_TRY(check_result(error, "linear", rw_length(after.linear), RW_MAX_SPEED, "m/s"));
    RW_TRY(check_result(error, impulse->at_point ? "point" : "angular",
                        rw_bivector_length(after.angular), RW_MAX_SPIN, "rad/s"));

    rw_wake(world, slot);
    world->bodies.states[slot].velocity = after;
    if (body->tumbles)
        body->momentum =
            rw_bivector_add(body->momentum, rw_bivector_scale(angular, 1 / body->mass));
    rw_refit_colliders(world, slot);
    return RW_OK;
}

rw_status rw_world_read_body(const rw_world *world, uint32_t id, rw_body_def *def, rw_error *error)
{
    uint32_t slot;
    RW_TRY(rw_find_body(world, "id", id, &slot, error));
    const rw_body *body = rw_body_at(world, slot);
    *def = (rw_body_def){
        .id = id,
        .name = body->name ? body->name : "",
        .color = body->color,
        .kind = body->given_kind,
        .shape = body->shape->def,
        .density = body->density,
        .mass = body->given_mass,
        .distribution = body->shape->distribution,
        .group = body->group ? body->group : "",
        .layer = world->tables.layers.list.items[body->layer],
        .material = world->tables.materials.list.items[body->material],
        .sensor = body->sensor,
        .bullet = body->bullet,
        .disabled = body->disabled,
        .asleep = rw_is_asleep(body),
        .linear_damping = body->linear_damping,
        .angular_damping = body->angular_damping,
        .gravity_scale = body->gravity_scale,
        .locked_axes = body->locked_axes,
        .locked_planes = body->locked_planes,
        .character = rw_characters_read(&world->characters, id),
    };
    rw_vector_write(body->pose.origin, def->position);
    rw_rotor_write(&body->rotor, def->rotor);
    rw_vector_write(world->bodies.states[slot].velocity.linear, def->velocity);
    rw_bivector_write(world->bodies.states[slot].velocity.angular, def->spin);
    rw_vector_write(body->force, def->force);
    rw_vector_write(body->surface_velocity, def->surface_velocity);
    rw_bivector_write(body->torque, def->torque);
    return RW_OK;
}

uint32_t rw_world_read_ids(const rw_world *world, uint32_t room, uint32_t *ids)
{
    return rw_id_map_read_ids(&world->bodies.by_id, room, ids);
}

uint32_t rw_world_read_poses(const rw_world *world, uint32_t room, uint32_t *ids, float *positions,
                             float *rotors)
{
    size_t row = 0;
    RW_EACH_BY_ID (slot, &world->bodies.by_id) {
        const rw_body *body = rw_body_at(world, slot);
        if (body->given_kind == RW_STATIC || row == room)
            continue;
        ids[row] = body->id;
        rw_vector_write(body->pose.origin, &positions[row * RW_DIM]);
        rw_rotor_write(&body->rotor, &rotors[row * RW_EVEN_BLADES]);
        row++;
    }
    return rw_world_counts(world).moving_bodies;
}

static const rw_shape *shape_of(const rw_world *world, uint32_t id)
{
    uint32_t slot = rw_id_map_find(&world->bodies.by_id, id);
    return slot != RW_NONE ? rw_body_at(world, slot)->shape : NULL;
}

uint64_t rw_world_shape_hash(const rw_world *world, uint32_t id)
{
    const rw_shape *shape = shape_of(world, id);
    return shape ? rw_geometry_of(shape)->hash : 0;
}

const rw_polyhedron *rw_world_polyhedron(const rw_world *world, uint32_t id, uint32_t part)
{
    const rw_shape *shape = shape_of(world, id);
    return shape ? rw_shape_polyhedron(shape, part) : NULL;
}
