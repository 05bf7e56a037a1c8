/// Setting a joint's position and speed, by moving what hangs on it as one rigid body.
#include "api/bodies.h"

#include <float.h>
#include <string.h>

#include "core/check.h"
#include "joints/frames.h"
#include "joints/store.h"
#include "rotorwire/probe.h"
#include "world/joint_check.h"

/// Where a mount is, and how the body that has it moves there.
typedef struct mount_state {
    rw_vector point;
    rw_rotor rotor;
    rw_motion velocity;
} mount_state;

typedef struct joint_target {
    rw_joint_record *record;
    rw_joint_motion motion;
    bool sets_position;
} joint_target;

/// Lists the slots that move with one side of a joint. Returns false if those are held fast, or
/// reach the other side.
static bool list_side(const rw_world *world, const rw_joint_record *record, int side,
                      rw_indices *slots)
{
    slots->count = 0;
    bool is_free = rw_is_dynamic(world, record->slots[side]);
    if (is_free)
        rw_body_at(world, *rw_append(slots) = record->slots[side])->listed = true;
    for (uint32_t i = 0; is_free && i < slots->count; i++) {
        RW_EACH_JOINT_END (end, world, slots->items[i]) {
            const rw_joint_record *other = rw_joint_at(world, end / 2);
            if (other == record || other->joint.disabled || other->joint.kind > RW_ROD_JOINT)
                continue;
            uint32_t slot = other->slots[1 - end % 2];
            is_free &= rw_is_dynamic(world, slot) && slot != record->slots[1 - side];
            if (is_free && !rw_body_at(world, slot)->listed)
                rw_body_at(world, *rw_append(slots) = slot)->listed = true;
        }
    }
    for (uint32_t i = 0; i < slots->count; i++)
        rw_body_at(world, slots->items[i])->listed = false;
    return is_free;
}

static mount_state mount_of(const rw_world *world, const rw_joint_record *record, int side)
{
    mount_state mount = {record->joint.anchors[side], record->joint.rotors[side], {.c = {0}}};
    if (record->slots[side] == RW_NONE)
        return mount;
    const rw_body *body = rw_body_at(world, record->slots[side]);
    mount.point = rw_to_world(&body->pose, mount.point);
    mount.rotor = rw_rotor_mul(body->rotor, mount.rotor);
    mount.velocity = world->bodies.states[record->slots[side]].velocity;
    mount.velocity.linear = rw_velocity_at(&mount.velocity, rw_sub(mount.point, body->centre));
    return mount;
}

/// Where one side's mount must go.
static mount_state goal_of(const rw_world *world, const joint_target *target, int side)
{
    mount_state goal = mount_of(world, target->record, 1 - side);
    rw_frame frame = rw_rotor_frame(goal.rotor);
    float sign = side == RW_BODY ? 1 : -1;
    float position = sign * target->motion.position, speed = sign * target->motion.speed;
    if (target->record->joint.kind == RW_HINGE_JOINT) {
        float angle = (float)remainder(position, 2 * M_PI);
        goal.rotor = rw_rotor_mul(goal.rotor, rw_rotor_of_angles((rw_bivector){{angle}}));
        goal.velocity.angular =
            rw_bivector_add(goal.velocity.angular,
                            rw_bivector_scale(rw_wedge(frame.axes[0], frame.axes[1]), speed));
    } else {
        rw_vector shift = rw_scale(frame.axes[0], position);
        goal.point = rw_add(goal.point, shift);
        goal.velocity.linear =
            rw_add_scaled(rw_velocity_at(&goal.velocity, shift), frame.axes[0], speed);
    }
    return goal;
}

/// A body as it is once the mount has gone from one state to the other. Relative to the mount it
/// lies and moves as before.
static rw_body_def carry(const rw_world *world, uint32_t slot, const mount_state *from,
                         const mount_state *to, bool sets_pose)
{
    const rw_body *body = rw_body_at(world, slot);
    const rw_motion *velocity = &world->bodies.states[slot].velocity;
    rw_rotor turn = sets_pose ? rw_rotor_mul(to->rotor, rw_rotor_reverse(from->rotor)) : RW_NO_TURN;
    rw_frame frame = rw_rotor_frame(turn);
    rw_vector arm = rw_sub(body->centre, from->point);
    rw_vector drift = rw_sub(velocity->linear, rw_velocity_at(&from->velocity, arm));
    rw_bivector spin = rw_bivector_sub(velocity->angular, from->velocity.angular);
    rw_body_def def;
    rw_world_read_body(world, body->id, &def, NULL);
    rw_vector_write(
        rw_add(rw_velocity_at(&to->velocity, rw_rotate(&frame, arm)), rw_rotate(&frame, drift)),
        def.velocity);
    rw_bivector_write(rw_bivector_add(to->velocity.angular, rw_rotate_bivector(&frame, spin)),
                      def.spin);
    if (sets_pose) {
        rw_vector_write(
            rw_add(to->point, rw_rotate(&frame, rw_sub(body->pose.origin, from->point))),
            def.position);
        rw_rotor rotor = rw_rotor_renormalize(rw_rotor_mul(turn, body->rotor));
        rw_rotor_write(&rotor, def.rotor);
    }
    return def;
}

typedef struct hinge_angle {
    uint32_t index;
    float angle;
} hinge_angle;

/// The hinges keep their turns, since none of them has turned.
static void write_carried(rw_world *world, uint32_t slot, const rw_body_def *def)
{
    RW_ARRAY(hinge_angle) angles = {0};
    RW_EACH_JOINT_END (end, world, slot)
        *rw_append(&angles) = (hinge_angle){end / 2, rw_joint_at(world, end / 2)->joint.angle};
    rw_world_write_body(world, def, NULL);
    for (uint32_t i = 0; i < angles.count; i++)
        rw_joint_at(world, angles.items[i].index)->joint.angle = angles.items[i].angle;
    rw_free(angles.items);
    *rw_append(&world->joints->moved) = def->id;
}

static rw_status move_side(rw_world *world, const joint_target *target, int side,
                           const rw_indices *slots, rw_error *error)
{
    mount_state from = mount_of(world, target->record, side), to = goal_of(world, target, side);
    for (uint32_t i = 0; i < slots->count; i++) {
        rw_body_def def = carry(world, slots->items[i], &from, &to, target->sets_position);
        rw_error why;
        if (rw_world_check_body(world, &def, &why) != RW_OK)
            return rw_fail(error, RW_INVALID, strcmp(why.field, "position") ? "speed" : "position",
                           "is too much for body %u, whose %s %s", def.id, why.field, why.reason);
    }
    for (uint32_t i = 0; i < slots->count; i++) {
        rw_body_def def = carry(world, slots->items[i], &from, &to, target->sets_position);
        write_carried(world, slots->items[i], &def);
    }
    return RW_OK;
}

/// A joint that cannot move can still be told where it is, and a hinge how many turns it has made.
static rw_status check_unmoved(const rw_world *world, const joint_target *target, rw_error *error)
{
    rw_joint_motion now = rw_joint_motion_of(world, target->record);
    double change = (double)target->motion.position - now.position;
    if (target->record->joint.kind == RW_HINGE_JOINT)
        change = remainder(change, 2 * M_PI);
    bool moves = fabs(change) > 1e-3 + 1e-6 * fabsf(target->motion.position);
    if (!moves && target->motion.speed == now.speed)
        return RW_OK;
    return rw_fail(error, RW_INVALID, moves ? "position" : "speed",
                   "cannot be set, since the joint is in a loop or held fast on both sides");
}

static rw_status move_one(rw_world *world, const joint_target *target, rw_error *error)
{
    rw_indices slots = {0};
    int side = RW_BODY;
    while (side >= RW_BASE && !list_side(world, target->record, side, &slots))
        side--;
    rw_status status = side >= RW_BASE ? move_side(world, target, side, &slots, error)
                                       : check_unmoved(world, target, error);
    rw_free(slots.items);
    if (status == RW_OK && target->record->joint.kind == RW_HINGE_JOINT && target->sets_position)
        target->record->joint.angle = target->motion.position;
    return status;
}

/// What a gear wants of its other joint. The record is NULL if that is nothing.
static joint_target target_across(const rw_world *world, const rw_joint *gear,
                                  const joint_target *from)
{
    bool leads = gear->coupled[RW_BASE] == from->record->joint.id;
    joint_target to = *from;
    to.record = rw_joint_with_id(world, gear->coupled[leads ? RW_BODY : RW_BASE]);
    if (gear->kind != RW_GEAR_JOINT || gear->disabled || (!leads && gear->ratio == 0))
        return (joint_target){0};
    float position = from->motion.position, rest = gear->settings.rest;
    to.motion.position = leads ? rest + gear->ratio * position : (position - rest) / gear->ratio;
    to.motion.speed = leads ? from->motion.speed * gear->ratio : from->motion.speed / gear->ratio;
    if (!to.sets_position)
        to.motion.position = rw_joint_motion_of(world, to.record).position;
    return to;
}

/// A joint that cannot follow is left for its gear to pull along.
static void move_geared(rw_world *world, const joint_target *first)
{
    RW_ARRAY(joint_target) targets = {0};
    rw_map seen = {0};
    rw_indices gears = {0};
    *rw_append(&targets) = *first;
    rw_map_set(&seen, first->record->joint.id, 0);
    for (uint32_t at = 0; at < targets.count; at++) {
        gears.count = 0;
        rw_list_couplings(world, targets.items[at].record, &gears);
        for (uint32_t i = 0; i < gears.count; i++) {
            joint_target next = target_across(
                world, &rw_joint_with_id(world, gears.items[i])->joint, &targets.items[at]);
            if (!next.record || rw_map_get(&seen, next.record->joint.id) != RW_NONE)
                continue;
            rw_map_set(&seen, next.record->joint.id, 0);
            if (isfinite(next.motion.position) && move_one(world, &next, NULL) == RW_OK)
                *rw_append(&targets) = next;
        }
    }
    rw_free(targets.items);
    rw_free(gears.items);
    rw_map_free(&seen);
}

rw_status rw_world_move_joint(rw_world *world, uint32_t id, const float *position,
                              const float *speed, rw_id_list *moved, rw_error *error)
{
    uint32_t index;
    RW_TRY(rw_find_joint(world, "id", id, &index, error));
    rw_joint_record *record = rw_joint_at(world, index);
    if (!rw_is_axial_joint(record->joint.kind))
        return rw_fail(error, RW_INVALID, position ? "position" : "speed",
                       "is for a hinge or a slider, not a %s joint",
                       rw_joint_kind_name(record->joint.kind));
    joint_target target = {record, rw_joint_motion_of(world, record), position != NULL};
    if (position)
        RW_TRY(rw_check_number(error, "position", target.motion.position = *position, -FLT_MAX,
                               FLT_MAX));
    if (speed)
        RW_TRY(rw_check_number(error, "speed", target.motion.speed = *speed, -RW_MAX_SPEED,
                               RW_MAX_SPEED));
    rw_indices *ids = &world->joints->moved;
    ids->count = 0;
    if (!world->expects_progress) {
        RW_TRY(move_one(world, &target, error));
        if (record->coupling_count > 0)
            move_geared(world, &target);
    }
    if (moved)
        *moved = (rw_id_list){ids->items, ids->count};
    return RW_OK;
}
