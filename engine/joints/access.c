/// Adding, changing, reading and removing joints through the public API.
#include "joints/stance.h"

#include <string.h>

#include "core/check.h"
#include "rotorwire/probe.h"

static rw_status find_joint(const rw_world *world, uint32_t id, uint32_t *index, rw_error *error)
{
    *index = world->joints ? rw_directory_find(&world->joints->by_id, id) : RW_NONE;
    if (*index == RW_NONE)
        return rw_fail(error, RW_NOT_FOUND, "id", "no joint %u", id);
    return RW_OK;
}

rw_status rw_find_joined(const rw_world *world, const rw_joint_def *def, uint32_t *slots,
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

static rw_status take_mount(const rw_mount *mount, int side, rw_joint *joint, rw_error *error)
{
    RW_TRY(rw_check_numbers(error, side == RW_BODY ? "on_body.position" : "on_base.position",
                            mount->position, RW_DIM, -4 * RW_MAX_COORDINATE,
                            4 * RW_MAX_COORDINATE));
    joint->anchors[side] = rw_vector_from(mount->position);
    rw_rotor rotor;
    memcpy(rotor.c, mount->rotor, sizeof rotor.c);
    bool same = joint->id != 0; // a rotor that has passed once need not be mended again
    for (int i = 0; i < RW_EVEN_BLADES; i++)
        same &= rotor.c[i] == joint->rotors[side].c[i];
    if (!same && !rw_rotor_mend(&rotor))
        return rw_fail(error, RW_INVALID, side == RW_BODY ? "on_body.rotor" : "on_base.rotor",
                       "is not a rotation: it must be within 2%% of a product of unit vectors");
    joint->rotors[side] = rotor;
    return RW_OK;
}

/// Checks a definition, and writes all but its id and name over `joint`.
static rw_status take_def(const rw_world *world, const rw_joint_def *def, rw_joint *joint,
                          rw_error *error)
{
    uint32_t slots[2];
    RW_TRY(rw_find_joined(world, def, slots, error));
    RW_TRY(rw_check_name(error, "name", def->name));
    RW_TRY(rw_check_joint_settings(def->kind, &def->settings, error));
    RW_TRY(take_mount(&def->on_body, RW_BODY, joint, error));
    RW_TRY(take_mount(&def->on_base, RW_BASE, joint, error));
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
    if (rw_world_list_joints(world, 0, NULL) >= RW_MAX_JOINTS)
        return rw_fail(error, RW_LIMIT, "", "a world holds at most %d joints", RW_MAX_JOINTS);
    rw_joint joint = {0};
    RW_TRY(take_def(world, def, &joint, error));
    RW_TRY(rw_choose_id(def->id, world->joints ? world->joints->last_id : 0, &joint.id, error));
    uint32_t index = rw_insert_joint(world, &joint);
    rw_joint_at(world, index)->name = rw_copy_text(def->name);
    if (id)
        *id = joint.id;
    return RW_OK;
}

/// Finds the joint `def->id`, and writes what it would become to `joint`.
static rw_status take_change(const rw_world *world, const rw_joint_def *def, uint32_t *index,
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
    return take_def(world, def, joint, error);
}

rw_status rw_world_check_joint(const rw_world *world, const rw_joint_def *def, rw_error *error)
{
    uint32_t index;
    rw_joint joint;
    return take_change(world, def, &index, &joint, error);
}

rw_status rw_world_write_joint(rw_world *world, const rw_joint_def *def, rw_error *error)
{
    uint32_t index;
    rw_joint joint;
    RW_TRY(take_change(world, def, &index, &joint, error));
    rw_joint_record *record = rw_joint_at(world, index);
    rw_replace_joint(world, index, &joint);
    if (def->name != record->name) {
        char *name = rw_copy_text(def->name);
        free(record->name);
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

/// How fast one side moves along the gauge, with the force acting at `lever`.
static float speed_along(const rw_world *world, uint32_t slot, const rw_gauge *gauge,
                         rw_vector lever)
{
    if (slot == RW_NONE)
        return 0;
    const rw_motion *velocity = &world->bodies.movers[slot].velocity;
    return rw_dot(gauge->axis, rw_velocity_at(velocity, lever)) +
           rw_bivector_dot(gauge->plane, velocity->angular);
}

rw_status rw_world_read_joint_state(const rw_world *world, uint32_t id, rw_joint_state *state,
                                    rw_error *error)
{
    uint32_t index;
    RW_TRY(find_joint(world, id, &index, error));
    const rw_joint_record *record = rw_joint_at(world, index);
    const rw_joint *joint = &record->joint;
    rw_stance stance = rw_stance_of(world, record);
    rw_gauge gauge = rw_gauge_of(joint->kind, &stance, joint->angle);
    float speed =
        speed_along(world, record->slots[RW_BODY], &gauge, stance.arms[RW_BODY]) -
        speed_along(world, record->slots[RW_BASE], &gauge, rw_base_lever(joint->kind, &stance));
    *state = (rw_joint_state){.position = gauge.position + 0.0f,
                              .speed = speed + 0.0f,
                              .motor_force = joint->motor_force + 0.0f};
    rw_vector_write(joint->force, state->force);
    rw_bivector_write(joint->torque, state->torque);
    return RW_OK;
}

uint32_t rw_world_list_joints(const rw_world *world, uint32_t body, uint32_t *ids)
{
    if (!world->joints)
        return 0;
    if (body == 0) {
        if (ids)
            rw_directory_read_ids(&world->joints->by_id, ids);
        return world->joints->by_id.size;
    }
    uint32_t slot = rw_directory_find(&world->bodies.by_id, body), count = 0;
    if (slot == RW_NONE)
        return 0;
    RW_EACH_JOINT_END (end, world, slot) {
        if (ids)
            ids[count] = rw_joint_at(world, end / 2)->joint.id;
        count++;
    }
    if (ids)
        qsort(ids, count, sizeof *ids, rw_compare_indices);
    return count;
}
