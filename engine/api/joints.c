/// Placing, adding, changing, reading and removing joints.
#include "joints/store.h"

#include <string.h>

#include "core/check.h"
#include "joints/frames.h"
#include "joints/tuning.h"
#include "rotorwire/probe.h"
#include "world/body_check.h"

static rw_status find_joint(const rw_world *world, uint32_t id, uint32_t *index, rw_error *error)
{
    *index = world->joints ? rw_id_map_find(&world->joints->by_id, id) : RW_NONE;
    if (*index == RW_NONE)
        return rw_fail(error, RW_NOT_FOUND, "id", "no joint %u", id);
    return RW_OK;
}

/// Checks a definition's kind and bodies, and finds their slots.
static rw_status find_bodies(const rw_world *world, const rw_joint_def *def, uint32_t *slots,
                             rw_error *error)
{
    if ((unsigned)def->kind >= RW_JOINT_KIND_COUNT)
        return rw_fail(error, RW_INVALID, "kind",
                       "must be point, hinge, slider, weld, rod, rope, spring or drag");
    if (def->body == 0)
        return rw_fail(error, RW_INVALID, "body", "is missing: a joint needs a body to hold");
    RW_TRY(rw_find_body(world, "body", def->body, &slots[RW_BODY], error));
    slots[RW_BASE] = RW_NONE;
    if (def->base == 0)
        return RW_OK;
    if (def->base == def->body)
        return rw_fail(error, RW_INVALID, "base",
                       "is body %u too, which cannot be joined to itself", def->base);
    if (def->kind == RW_DRAG_JOINT)
        return rw_fail(error, RW_INVALID, "base", "must be the world for a drag joint");
    return rw_find_body(world, "base", def->base, &slots[RW_BASE], error);
}

static rw_status read_mount(const rw_mount *mount, int side, rw_joint *joint, rw_error *error)
{
    RW_TRY(rw_check_numbers(error, side == RW_BODY ? "on_body.position" : "on_base.position",
                            mount->position, RW_DIM, -4 * RW_MAX_COORDINATE,
                            4 * RW_MAX_COORDINATE));
    joint->anchors[side] = rw_vector_from(mount->position);
    rw_rotor rotor;
    memcpy(rotor.c, mount->rotor, sizeof rotor.c);
    bool same = joint->id != 0; // a rotor that has passed once need not be repaired again
    for (int i = 0; i < RW_EVEN_BLADES; i++)
        same &= rotor.c[i] == joint->rotors[side].c[i];
    if (!same && !rw_rotor_repair(&rotor))
        return rw_fail(error, RW_INVALID, side == RW_BODY ? "on_body.rotor" : "on_base.rotor",
                       "is not a rotation: it must be within 2%% of a product of unit vectors");
    joint->rotors[side] = rotor;
    return RW_OK;
}

/// Checks a definition, and writes all but its id and name over `joint`.
static rw_status read_def(const rw_world *world, const rw_joint_def *def, rw_joint *joint,
                          rw_error *error)
{
    uint32_t slots[2];
    RW_TRY(find_bodies(world, def, slots, error));
    RW_TRY(rw_check_name(error, "name", def->name));
    RW_TRY(rw_check_joint_settings(def->kind, &def->settings, error));
    RW_TRY(read_mount(&def->on_body, RW_BODY, joint, error));
    RW_TRY(read_mount(&def->on_base, RW_BASE, joint, error));
    joint->kind = def->kind;
    joint->bodies[RW_BODY] = def->body;
    joint->bodies[RW_BASE] = def->base;
    joint->collide = def->collide;
    joint->disabled = def->disabled;
    joint->holder = def->holder;
    joint->settings = def->settings;
    return RW_OK;
}

rw_status rw_world_add_joint(rw_world *world, const rw_joint_def *def, uint32_t *id,
                             rw_error *error)
{
    if (rw_world_list_joints(world, 0, 0, NULL) >= RW_MAX_JOINTS)
        return rw_fail(error, RW_LIMIT, "", "a world holds at most %d joints", RW_MAX_JOINTS);
    rw_joint joint = {0};
    RW_TRY(read_def(world, def, &joint, error));
    RW_TRY(rw_choose_id(def->id, world->joints ? world->joints->last_id : 0, &joint.id, error));
    uint32_t index = rw_insert_joint(world, &joint);
    rw_joint_at(world, index)->name = rw_copy_text(def->name);
    if (id)
        *id = joint.id;
    return RW_OK;
}

/// Finds the joint `def->id`, and writes what it would become to `joint`.
static rw_status read_change(const rw_world *world, const rw_joint_def *def, uint32_t *index,
                             rw_joint *joint, rw_error *error)
{
    RW_TRY(find_joint(world, def->id, index, error));
    *joint = rw_joint_at(world, *index)->joint;
    const char *changed = def->kind != joint->kind              ? "kind"
                          : def->body != joint->bodies[RW_BODY] ? "body"
                          : def->base != joint->bodies[RW_BASE] ? "base"
                                                                : NULL;
    if (changed)
        return rw_fail(error, RW_INVALID, changed,
                       "cannot change: remove the joint and add another");
    return read_def(world, def, joint, error);
}

rw_status rw_world_check_joint(const rw_world *world, const rw_joint_def *def, rw_error *error)
{
    uint32_t index;
    rw_joint joint;
    return read_change(world, def, &index, &joint, error);
}

rw_status rw_world_write_joint(rw_world *world, const rw_joint_def *def, rw_error *error)
{
    uint32_t index;
    rw_joint joint;
    RW_TRY(read_change(world, def, &index, &joint, error));
    rw_joint_record *record = rw_joint_at(world, index);
    rw_replace_joint(world, index, &joint);
    if (def->name != record->name) {
        char *name = rw_copy_text(def->name);
        rw_free(record->name);
        record->name = name;
    }
    return RW_OK;
}

rw_status rw_world_remove_joint(rw_world *world, uint32_t id, rw_error *error)
{
    uint32_t index;
    RW_TRY(find_joint(world, id, &index, error));
    rw_remove_joint_at(world, index);
    return RW_OK;
}

rw_status rw_world_read_joint(const rw_world *world, uint32_t id, rw_joint_def *def,
                              rw_error *error)
{
    uint32_t index;
    RW_TRY(find_joint(world, id, &index, error));
    const rw_joint_record *record = rw_joint_at(world, index);
    const rw_joint *joint = &record->joint;
    *def = (rw_joint_def){
        .id = id,
        .name = record->name ? record->name : "",
        .holder = joint->holder,
        .kind = joint->kind,
        .body = joint->bodies[RW_BODY],
        .base = joint->bodies[RW_BASE],
        .collide = joint->collide,
        .disabled = joint->disabled,
        .settings = joint->settings,
    };
    RW_EACH_SIDE (side) {
        rw_mount *mount = side == RW_BODY ? &def->on_body : &def->on_base;
        rw_vector_write(joint->anchors[side], mount->position);
        rw_rotor_write(&joint->rotors[side], mount->rotor);
    }
    return RW_OK;
}

/// How fast one side moves along the joint coordinate, with the force acting at `lever`.
static float speed_along(const rw_world *world, uint32_t slot,
                         const rw_joint_coordinate *coordinate, rw_vector lever)
{
    if (slot == RW_NONE)
        return 0;
    const rw_motion *velocity = &world->bodies.states[slot].velocity;
    return rw_dot(coordinate->axis, rw_velocity_at(velocity, lever)) +
           rw_bivector_dot(coordinate->plane, velocity->angular);
}

rw_status rw_world_read_joint_state(const rw_world *world, uint32_t id, rw_joint_state *state,
                                    rw_error *error)
{
    uint32_t index;
    RW_TRY(find_joint(world, id, &index, error));
    const rw_joint_record *record = rw_joint_at(world, index);
    const rw_joint *joint = &record->joint;
    rw_joint_frames frames = rw_joint_frames_of(world, record);
    rw_joint_coordinate coordinate = rw_joint_coordinate_of(joint->kind, &frames, joint->angle);
    float speed = speed_along(world, record->slots[RW_BODY], &coordinate, frames.arms[RW_BODY]) -
                  speed_along(world, record->slots[RW_BASE], &coordinate,
                              rw_base_lever(joint->kind, &frames));
    *state = (rw_joint_state){.position = coordinate.position + 0.0f,
                              .speed = speed + 0.0f,
                              .motor_force = joint->motor_force + 0.0f};
    rw_vector_write(joint->force, state->force);
    rw_bivector_write(joint->torque, state->torque);
    return RW_OK;
}

uint32_t rw_world_list_joints(const rw_world *world, uint32_t body, uint32_t room, uint32_t *ids)
{
    if (!world->joints)
        return 0;
    if (body == 0)
        return rw_id_map_read_ids(&world->joints->by_id, room, ids);
    uint32_t slot = rw_id_map_find(&world->bodies.by_id, body);
    if (slot == RW_NONE)
        return 0;
    rw_indices all = {0};
    RW_EACH_JOINT_END (end, world, slot)
        *rw_append(&all) = rw_joint_at(world, end / 2)->joint.id;
    rw_sort(&all, rw_compare_indices);
    for (uint32_t i = 0; i < all.count && i < room; i++)
        ids[i] = all.items[i];
    rw_free(all.items);
    return all.count;
}

/// A rotor that takes one unit vector to another, and leaves alone what is square to both. Opposite
/// ones are joined by way of `detour`, which is square to `from`.
static rw_rotor rotor_between(rw_vector from, rw_vector to, rw_vector detour)
{
    rw_rotor half_turn = RW_NO_TURN;
    if (rw_dot(from, to) < -0.5f) {
        half_turn = rw_vector_mul(detour, from);
        from = rw_negate(from);
    }
    return rw_rotor_mul(rw_vector_mul(rw_normalize(rw_add(from, to)), from), half_turn);
}

static rw_status turn_to_axis(const float *axis, rw_rotor *rotor, rw_error *error)
{
    rw_vector unit;
    RW_TRY(rw_check_direction(error, "axis", axis, RW_DIM, unit.c));
    *rotor = rotor_between(rw_axis(0), unit, rw_axis(1));
    return RW_OK;
}

static rw_status turn_to_plane(const float *values, rw_rotor *rotor, rw_error *error)
{
    rw_bivector plane;
    RW_TRY(rw_check_direction(error, "plane", values, RW_PLANES, plane.c));
    rw_vector y = {0};
    for (int i = 0; i < RW_DIM; i++) {
        rw_vector within = rw_contract(rw_axis(i), plane);
        y = rw_length(within) > rw_length(y) ? within : y;
    }
    y = rw_normalize(y);
    rw_vector x = rw_normalize(rw_negate(rw_contract(y, plane)));
    if (rw_bivector_length(rw_bivector_sub(plane, rw_wedge(x, y))) > 0.02f)
        return rw_fail(error, RW_INVALID, "plane",
                       "must be one plane, the outer product of two vectors, but spans several");
    if (RW_DIM == 2 && plane.c[0] < 0)
        return rw_fail(error, RW_INVALID, "plane",
                       "must be positive in 2D, where no turn reverses the plane");
    *rotor = rotor_between(rw_axis(0), x, rw_axis(1));
    rw_frame frame = rw_rotor_frame(*rotor);
    *rotor = rw_rotor_mul(rotor_between(frame.axes[1], y, frame.axes[RW_DIM - 1]), *rotor);
    return RW_OK;
}

static rw_status find_turn(const rw_joint_placement *placement, rw_joint_kind kind, rw_rotor *rotor,
                           rw_error *error)
{
    if (placement->axis && kind != RW_SLIDER_JOINT && kind != RW_POINT_JOINT)
        return rw_fail(error, RW_INVALID, "axis", "is not for a %s joint%s",
                       rw_joint_kind_name(kind),
                       kind == RW_HINGE_JOINT ? ": give the plane in which it turns" : "");
    if (placement->plane && kind != RW_HINGE_JOINT)
        return rw_fail(error, RW_INVALID, "plane", "is not for a %s joint",
                       rw_joint_kind_name(kind));
    *rotor = RW_NO_TURN;
    if (placement->axis)
        return turn_to_axis(placement->axis, rotor, error);
    return placement->plane ? turn_to_plane(placement->plane, rotor, error) : RW_OK;
}

static rw_status read_point(const char *field, const float *given, rw_vector *point,
                            rw_error *error)
{
    if (!given)
        return RW_OK;
    RW_TRY(rw_check_numbers(error, field, given, RW_DIM, -RW_MAX_COORDINATE, RW_MAX_COORDINATE));
    *point = rw_vector_from(given);
    return RW_OK;
}

static rw_mount mount_on(const rw_world *world, uint32_t slot, rw_vector anchor, rw_rotor rotor)
{
    if (slot != RW_NONE) {
        const rw_body *body = rw_body_at(world, slot);
        anchor = rw_to_local(&body->pose, anchor);
        rotor = rw_rotor_mul(rw_rotor_reverse(body->rotor), rotor);
    }
    rw_mount mount = {0};
    rw_vector_write(anchor, mount.position);
    memcpy(mount.rotor, rotor.c, sizeof rotor.c);
    return mount;
}

rw_status rw_world_place_joint(const rw_world *world, const rw_joint_placement *placement,
                               rw_joint_def *def, rw_error *error)
{
    uint32_t slots[2];
    rw_rotor rotor;
    RW_TRY(find_bodies(world, def, slots, error));
    RW_TRY(find_turn(placement, def->kind, &rotor, error));
    const rw_body *body = rw_body_at(world, slots[RW_BODY]);
    rw_vector anchor = body->pose.origin;
    RW_TRY(read_point("anchor", placement->anchor, &anchor, error));
    rw_vector base_anchor = anchor;
    if (rw_is_distance_joint(def->kind) && slots[RW_BASE] != RW_NONE)
        base_anchor = rw_body_at(world, slots[RW_BASE])->pose.origin;
    else if (rw_is_distance_joint(def->kind) && !placement->base_anchor)
        return rw_fail(error, RW_INVALID, "base_anchor",
                       "is missing: a %s with no base needs a point to hang from",
                       rw_joint_kind_name(def->kind));
    RW_TRY(read_point("base_anchor", placement->base_anchor, &base_anchor, error));

    def->on_body = mount_on(world, slots[RW_BODY], anchor, rotor);
    def->on_base = mount_on(world, slots[RW_BASE], base_anchor, rotor);
    if (rw_is_distance_joint(def->kind))
        def->settings.length = rw_length(rw_sub(anchor, base_anchor));
    if (def->kind == RW_DRAG_JOINT) {
        float omega = 2 * RW_PI * RW_DRAG_HERTZ;
        def->settings.stiffness = body->mass * omega * omega;
        def->settings.damping = body->mass * 2 * omega;
        def->settings.max_force = body->mass * RW_DRAG_ACCELERATION;
    }
    return RW_OK;
}
