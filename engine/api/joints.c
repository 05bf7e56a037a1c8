/// Adding, changing, reading and removing joints.
#include "joints/store.h"

#include <string.h>

#include "core/check.h"
#include "joints/frames.h"
#include "rotorwire/probe.h"
#include "world/body_check.h"
#include "world/joint_check.h"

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

static bool has_body(const rw_joint_record *record, uint32_t id)
{
    return id == record->joint.bodies[RW_BODY] || id == record->joint.bodies[RW_BASE];
}

static rw_status check_coupling(const rw_world *world, const rw_joint_def *def, rw_error *error)
{
    if (!rw_is_coupling(def->kind))
        return def->coupling.follower == 0 && def->coupling.leader == 0
                   ? RW_OK
                   : rw_fail(error, RW_INVALID, def->coupling.follower ? "follower" : "leader",
                             "is for a gear or a tendon, not a %s joint",
                             rw_joint_kind_name(def->kind));
    const rw_joint_record *sides[2];
    RW_TRY(rw_find_coupled_joints(world, &def->coupling, sides, error));
    if (!has_body(sides[RW_BODY], def->body) || !has_body(sides[RW_BASE], def->base) ||
        (def->base == 0 && !has_body(sides[RW_BASE], def->body)))
        return rw_fail(error, RW_INVALID, has_body(sides[RW_BODY], def->body) ? "base" : "body",
                       "must be left out: a %s takes its bodies from its joints",
                       rw_joint_kind_name(def->kind));
    return RW_OK;
}

static void read_ball_settings(const rw_joint_def *def, rw_joint *joint)
{
    const rw_joint_settings *given = &def->settings;
    joint->lower_twist = def->ball.lower_twist;
    joint->upper_twist = def->ball.upper_twist;
    joint->rest_rotation = rw_bivector_from(def->ball.rest_rotation);
    joint->motor_spin = rw_bivector_from(def->ball.motor_spin);
    joint->effort = rw_bivector_from(def->ball.torque);
    bool acts = given->stiffness > 0 || given->damping > 0 || given->armature > 0 ||
                given->max_force > 0 || isfinite(joint->lower_twist) ||
                isfinite(joint->upper_twist);
    RW_EACH_PLANE (p)
        acts |= joint->effort.c[p] != 0 || joint->motor_spin.c[p] != 0 ||
                joint->rest_rotation.c[p] != 0;
    joint->is_ball = def->kind == RW_POINT_JOINT && acts;
}

/// Checks a definition, and writes all but its id and name over `joint`.
static rw_status read_def(const rw_world *world, const rw_joint_def *def, rw_joint *joint,
                          rw_error *error)
{
    uint32_t slots[2];
    RW_TRY(rw_find_joined_bodies(world, def, slots, error));
    RW_TRY(rw_check_name(error, "name", def->name));
    RW_TRY(rw_check_joint_settings(def, RW_PLANES, error));
    RW_TRY(check_coupling(world, def, error));
    RW_TRY(read_mount(&def->on_body, RW_BODY, joint, error));
    RW_TRY(read_mount(&def->on_base, RW_BASE, joint, error));
    joint->kind = def->kind;
    joint->bodies[RW_BODY] = def->body;
    joint->bodies[RW_BASE] = def->base;
    joint->coupled[RW_BODY] = def->coupling.follower;
    joint->coupled[RW_BASE] = def->coupling.leader;
    joint->ratio = def->coupling.ratio;
    joint->collide = def->collide;
    joint->disabled = def->disabled;
    joint->holder = def->holder;
    joint->settings = def->settings;
    read_ball_settings(def, joint);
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
    RW_TRY(rw_find_joint(world, "id", def->id, index, error));
    *joint = rw_joint_at(world, *index)->joint;
    const char *changed = def->kind != joint->kind                            ? "kind"
                          : def->body != joint->bodies[RW_BODY]               ? "body"
                          : def->base != joint->bodies[RW_BASE]               ? "base"
                          : def->coupling.follower != joint->coupled[RW_BODY] ? "follower"
                          : def->coupling.leader != joint->coupled[RW_BASE]   ? "leader"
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

rw_status rw_world_check_drive(const rw_world *world, uint32_t id, const float *effort,
                               const float *motor_speed, rw_error *error)
{
    uint32_t index;
    RW_TRY(rw_find_joint(world, "id", id, &index, error));
    return rw_check_joint_drive(rw_joint_at(world, index)->joint.kind, effort, motor_speed, error);
}

rw_status rw_world_drive_joint(rw_world *world, uint32_t id, const float *effort,
                               const float *motor_speed, rw_error *error)
{
    RW_TRY(rw_world_check_drive(world, id, effort, motor_speed, error));
    rw_joint_record *record = rw_joint_with_id(world, id);
    rw_joint_settings *settings = &record->joint.settings;
    bool was_pin = rw_only_pins(&record->joint);
    settings->effort = effort ? *effort : settings->effort;
    settings->motor_speed = motor_speed ? *motor_speed : settings->motor_speed;
    world->joints->planned &= was_pin == rw_only_pins(&record->joint);
    rw_wake_joined(world, record);
    return RW_OK;
}

rw_status rw_world_remove_joint(rw_world *world, uint32_t id, rw_error *error)
{
    uint32_t index;
    RW_TRY(rw_find_joint(world, "id", id, &index, error));
    rw_remove_joint_at(world, index, false);
    return RW_OK;
}

rw_status rw_world_read_joint(const rw_world *world, uint32_t id, rw_joint_def *def,
                              rw_error *error)
{
    uint32_t index;
    RW_TRY(rw_find_joint(world, "id", id, &index, error));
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
        .ball = {.lower_twist = joint->lower_twist, .upper_twist = joint->upper_twist},
        .coupling = {joint->coupled[RW_BODY], joint->coupled[RW_BASE], joint->ratio},
    };
    rw_bivector_write(joint->rest_rotation, def->ball.rest_rotation);
    rw_bivector_write(joint->motor_spin, def->ball.motor_spin);
    rw_bivector_write(joint->effort, def->ball.torque);
    RW_EACH_SIDE (side) {
        rw_mount *mount = side == RW_BODY ? &def->on_body : &def->on_base;
        rw_vector_write(joint->anchors[side], mount->position);
        rw_rotor_write(&joint->rotors[side], mount->rotor);
    }
    return RW_OK;
}

rw_status rw_world_read_joint_state(const rw_world *world, uint32_t id, rw_joint_state *state,
                                    rw_error *error)
{
    uint32_t index;
    RW_TRY(rw_find_joint(world, "id", id, &index, error));
    const rw_joint_record *record = rw_joint_at(world, index);
    const rw_joint *joint = &record->joint;
    rw_joint_motion motion = rw_joint_motion_of(world, record);
    *state = (rw_joint_state){.position = motion.position + 0.0f,
                              .speed = motion.speed + 0.0f,
                              .motor_force = joint->motor_force + 0.0f};
    rw_vector_write(joint->force, state->force);
    rw_bivector_write(joint->torque, state->torque);
    return RW_OK;
}

/// Frees the list.
static uint32_t hand_over(rw_indices all, uint32_t room, uint32_t *ids)
{
    for (uint32_t i = 0; i < all.count && i < room; i++)
        ids[i] = all.items[i];
    rw_free(all.items);
    return all.count;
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
    return hand_over(all, room, ids);
}

uint32_t rw_world_list_couplings(const rw_world *world, uint32_t id, uint32_t room, uint32_t *ids)
{
    rw_indices all = {0};
    const rw_joint_record *record = rw_joint_with_id(world, id);
    if (record)
        rw_list_couplings(world, record, &all);
    return hand_over(all, room, ids);
}
