#include "joints/store.h"

#include "core/hash.h"
#include "joints/plan.h"
#include "soft/hooks.h"
#include "world/colliders.h"
#include "world/island.h"

void rw_wake_joined(rw_world *world, const rw_joint_record *record)
{
    RW_EACH_SIDE (side)
        if (record->slots[side] != RW_NONE)
            rw_wake(world, record->slots[side]);
}

/// Counts one more joint that keeps its bodies from colliding, or one fewer.
static void count_filter(rw_world *world, const rw_joint_record *record, int change)
{
    const uint32_t *slots = record->slots;
    if (slots[RW_BASE] == RW_NONE)
        return;
    rw_map_count(&world->joints->filters, rw_unordered_key(slots[RW_BASE], slots[RW_BODY]), change);
    // The ground has many more pairs than what is fixed to it.
    uint32_t slot = slots[rw_is_dynamic(world, slots[RW_BODY]) ? RW_BODY : RW_BASE];
    if (change > 0) {
        rw_drop_ignored_pairs(world, slot);
    } else {
        rw_place_colliders(world, slot);
        if (world->softs)
            rw_wake_soft_near(world, slot);
    }
}

static void match_armature(const rw_world *world, rw_joint_record *record)
{
    rw_joint *joint = &record->joint;
    joint->armature_speed = 0;
    joint->ball.armature_spin = (rw_bivector){0};
    if (joint->settings.armature == 0)
        return;
    if (!joint->is_ball) {
        joint->armature_speed = rw_joint_motion_of(world, record).speed;
        return;
    }
    rw_bivector spin = world->bodies.states[record->slots[RW_BODY]].velocity.angular;
    uint32_t base = record->slots[RW_BASE];
    if (base != RW_NONE)
        spin = rw_unrotate_bivector(
            &rw_body_at(world, base)->pose.frame,
            rw_bivector_sub(spin, world->bodies.states[base].velocity.angular));
    joint->ball.armature_spin = rw_unrotate_bivector(&record->frames[RW_BASE], spin);
}

/// A hinge that has no past is taken to be within half a turn of where its settings want it. One
/// that is coupled keeps its turns, or its gears would unwind them.
static void restart(const rw_world *world, rw_joint_record *record)
{
    rw_joint *joint = &record->joint;
    const rw_joint_settings *settings = &joint->settings;
    for (int impulse_index = 0; impulse_index < RW_JOINT_IMPULSES; impulse_index++)
        joint->impulses[impulse_index] = 0;
    joint->force = (rw_vector){0};
    joint->torque = (rw_bivector){0};
    joint->motor_force = 0;
    joint->ball = (rw_ball_memory){0};
    match_armature(world, record);
    if (joint->kind != RW_HINGE_JOINT || record->coupling_count > 0)
        return;
    float middle = 0.5f * (settings->lower + settings->upper);
    bool narrow = settings->upper - settings->lower <= 2 * RW_PI;
    float wanted = narrow ? middle : rw_clamp(settings->rest, settings->lower, settings->upper);
    rw_joint_frames frames = rw_joint_frames_of(world, record);
    joint->angle = rw_joint_coordinate_of(joint->kind, &frames, wanted).position;
}

void rw_replace_joint(rw_world *world, uint32_t index, const rw_joint *joint)
{
    rw_joint_record *record = rw_joint_at(world, index);
    int change = (int)record->joint.collide - (int)joint->collide;
    bool switched = record->joint.disabled != joint->disabled;
    bool changes_rows = record->joint.is_ball != joint->is_ball;
    bool changes_armature = record->joint.settings.armature != joint->settings.armature;
    if (switched || changes_rows || rw_only_pins(&record->joint) != rw_only_pins(joint))
        world->joints->planned = false;
    record->joint = *joint;
    RW_EACH_SIDE (side)
        record->frames[side] = rw_rotor_frame(joint->rotors[side]);
    if (switched || changes_rows)
        restart(world, record);
    else if (changes_armature)
        match_armature(world, record);
    rw_wake_joined(world, record);
    if (change != 0)
        count_filter(world, record, change);
}

rw_joints *rw_joints_of(rw_world *world)
{
    if (!world->joints) {
        world->joints = rw_allocate(sizeof *world->joints);
        world->joints->plan = rw_allocate(sizeof *world->joints->plan);
    }
    return world->joints;
}

static void count_coupling(const rw_world *world, const rw_joint *joint, uint32_t change)
{
    RW_EACH_SIDE (side)
        if (joint->coupled[side] != 0)
            rw_joint_with_id(world, joint->coupled[side])->coupling_count += change;
}

uint32_t rw_insert_joint(rw_world *world, const rw_joint *joint)
{
    rw_joints *joints = rw_joints_of(world);
    uint32_t index = rw_pool_alloc(&joints->all);
    rw_joint_record *record = rw_joint_at(world, index);
    *record = (rw_joint_record){.joint.collide = true, .previous = {RW_NONE, RW_NONE}};
    RW_EACH_SIDE (side) {
        record->slots[side] = rw_id_map_find(&world->bodies.by_id, joint->bodies[side]);
        if (record->slots[side] == RW_NONE)
            continue;
        uint32_t *first = &rw_body_at(world, record->slots[side])->first_joint;
        if (*first != RW_NONE)
            rw_joint_at(world, *first / 2)->previous[*first % 2] = 2 * index + side;
        record->next[side] = *first;
        *first = 2 * index + side;
    }
    joints->last_id = joint->id;
    joints->planned = false;
    rw_id_map_add(&joints->by_id, joint->id, index);
    count_coupling(world, joint, 1);
    rw_replace_joint(world, index, joint);
    restart(world, record);
    return index;
}

void rw_remove_joint_at(rw_world *world, uint32_t index, bool report)
{
    rw_joint_record *record = rw_joint_at(world, index);
    rw_indices couplings = {0};
    rw_list_couplings(world, record, &couplings);
    for (uint32_t i = 0; i < couplings.count; i++)
        rw_remove_joint_at(world, rw_id_map_find(&world->joints->by_id, couplings.items[i]),
                           report);
    rw_free(couplings.items);
    count_coupling(world, &record->joint, UINT32_MAX);
    if (report)
        *rw_append(&world->events.lost_joints) = record->joint.id;
    rw_wake_joined(world, record);
    if (!record->joint.collide)
        count_filter(world, record, -1);
    RW_EACH_SIDE (side) {
        if (record->slots[side] == RW_NONE)
            continue;
        uint32_t after = record->next[side], before = record->previous[side];
        *(before == RW_NONE ? &rw_body_at(world, record->slots[side])->first_joint
                            : &rw_joint_at(world, before / 2)->next[before % 2]) = after;
        if (after != RW_NONE)
            rw_joint_at(world, after / 2)->previous[after % 2] = before;
    }
    rw_free(record->name);
    rw_id_map_remove(&world->joints->by_id, record->joint.id);
    rw_pool_release(&world->joints->all, index);
    world->joints->planned = false;
}

void rw_restart_joints_of(rw_world *world, uint32_t slot)
{
    RW_EACH_JOINT_END (end, world, slot)
        restart(world, rw_joint_at(world, end / 2));
}

void rw_match_armatures_of(rw_world *world, uint32_t slot)
{
    RW_EACH_JOINT_END (end, world, slot)
        match_armature(world, rw_joint_at(world, end / 2));
}

void rw_remove_joints_of(rw_world *world, uint32_t slot, bool report)
{
    const rw_body *body = rw_body_at(world, slot);
    while (body->first_joint != RW_NONE)
        rw_remove_joint_at(world, body->first_joint / 2, report);
}

uint64_t rw_hash_joints(uint64_t hash, const rw_world *world)
{
    if (!world->joints)
        return hash;
    RW_EACH_BY_ID (index, &world->joints->by_id) {
        const rw_joint *joint = &rw_joint_at(world, index)->joint;
        hash = rw_hash_integer(hash, (uint64_t)joint->id << 32 | joint->disabled << 8 |
                                         joint->kind << 1 | joint->collide);
        hash =
            rw_hash_integer(hash, (uint64_t)joint->bodies[RW_BASE] << 32 | joint->bodies[RW_BODY]);
        if (rw_is_coupling(joint->kind))
            hash = rw_hash_integer(hash, (uint64_t)joint->coupled[0] << 32 | joint->coupled[1]);
        size_t end = joint->is_ball ? sizeof *joint : offsetof(rw_joint, lower_twist);
        hash = rw_hash_floats(hash, joint->anchors, end - offsetof(rw_joint, anchors));
    }
    return rw_hash_integer(hash, world->joints->last_id);
}

rw_joints *rw_joints_copy(const rw_joints *source)
{
    if (!source)
        return NULL;
    rw_joints *joints = rw_copy(source, sizeof *source);
    rw_clone_pool(&joints->all);
    rw_clone_array(&joints->by_id.entries);
    joints->filters = rw_map_copy(&source->filters);
    RW_EACH_BY_ID (index, &joints->by_id)
        joints->all.items[index].name = rw_copy_text(source->all.items[index].name);
    joints->plan = rw_allocate(sizeof *joints->plan);
    joints->planned = false;
    joints->moved = (rw_indices){0};
    return joints;
}

void rw_joints_destroy(rw_joints *joints)
{
    if (!joints)
        return;
    RW_EACH_BY_ID (index, &joints->by_id)
        rw_free(joints->all.items[index].name);
    rw_pool_free(&joints->all);
    rw_id_map_free(&joints->by_id);
    rw_map_free(&joints->filters);
    rw_free(joints->moved.items);
    rw_joint_plan_destroy(joints->plan);
    rw_free(joints);
}
