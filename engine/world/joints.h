/// Joints, as a world keeps them.
#ifndef RW_WORLD_JOINTS_H
#define RW_WORLD_JOINTS_H

#include "dynamics/joint_frames.h"
#include "world/world.h"

/// All that lasts of a joint from tick to tick, but its name.
typedef struct rw_joint {
    uint32_t id;
    uint32_t kind;      ///< an rw_joint_kind
    uint32_t bodies[2]; ///< ids, by side; 0 is the world
    bool collide, disabled;
    bool is_ball; ///< a point joint that does more about turning than keep to a cone
    uint32_t holder;
    uint32_t coupled[2]; ///< the ids of a coupling's leader and follower, by side
    // Only floats from here on.
    rw_vector anchors[2]; ///< in the bodies' frames
    rw_rotor rotors[2];
    rw_joint_settings settings;
    float ratio;
    float angle; ///< of a hinge, near enough to tell how many turns it has made
    float impulses[RW_JOINT_IMPULSES]; ///< of the last substep
    rw_vector force;                   ///< this and the next two are those of rw_joint_state
    rw_bivector torque;
    float motor_force;
    /// An armature is a body of its own, which the joint has yet to tell of the last contacts.
    float armature_speed;
    // Only a ball joint uses the rest.
    float lower_twist, upper_twist;
    rw_bivector rest_rotation, motor_spin, effort;
    rw_ball_memory ball;
} rw_joint;

typedef struct rw_joint_load {
    rw_vector force;
    rw_bivector torque;
    float motor_force;
} rw_joint_load;

/// A joint, and what follows from it and from where things are stored.
typedef struct rw_joint_record {
    uint32_t slots[2]; ///< RW_NONE for the world
    /// Each body has a list of its joints. An end in that list is twice a record, plus a side.
    uint32_t next[2], previous[2];
    rw_joint joint;
    rw_frame frames[2];      ///< of its rotors
    uint32_t coupling_count; ///< of gears and tendons on it
    rw_joint_load mean;      ///< over the subticks of this tick so far
    char *name;
    uint64_t user_data;
} rw_joint_record;

typedef struct rw_joint_plan rw_joint_plan;

struct rw_joints {
    RW_POOL(rw_joint_record) all;
    rw_id_map by_id;
    rw_map filters; ///< how many joints keep two bodies from colliding, by their slots
    uint32_t last_id;
    bool planned;     ///< the plan fits the joints that are awake
    bool has_batches; ///< the plan's batches fit the bodies' levels
    rw_joint_plan *plan;
    rw_indices moved; ///< the ids that rw_world_move_joint last listed
};

RW_INLINE rw_joint_record *rw_joint_at(const rw_world *world, uint32_t index)
{
    return &world->joints->all.items[index];
}

/// NULL if there is none.
RW_INLINE rw_joint_record *rw_joint_with_id(const rw_world *world, uint32_t id)
{
    uint32_t index = world->joints ? rw_id_map_find(&world->joints->by_id, id) : RW_NONE;
    return index == RW_NONE ? NULL : rw_joint_at(world, index);
}

/// Visits the ends of a body's joints. The loop must not remove any.
#define RW_EACH_JOINT_END(end, world, slot)                                                        \
    for (uint32_t end = rw_body_at(world, slot)->first_joint; (end) != RW_NONE;                    \
         (end) = rw_joint_at(world, (end) / 2)->next[(end) % 2])

/// Whether a slot, which may be RW_NONE, holds a dynamic body.
RW_INLINE bool rw_is_dynamic(const rw_world *world, uint32_t slot)
{
    return slot != RW_NONE && rw_body_at(world, slot)->kind == RW_DYNAMIC;
}

/// The body by whose level a joint goes.
RW_INLINE uint32_t rw_leading_slot(const rw_world *world, const rw_joint_record *record)
{
    return record->slots[rw_is_dynamic(world, record->slots[RW_BODY]) ? RW_BODY : RW_BASE];
}

/// Whether it does no more than hold two anchors together, as a point joint or a hinge in 2D can.
RW_INLINE bool rw_only_pins(const rw_joint *joint)
{
    const rw_joint_settings *given = &joint->settings;
    return (joint->kind == RW_POINT_JOINT || (RW_DIM == 2 && joint->kind == RW_HINGE_JOINT)) &&
           given->lower == -INFINITY && given->upper == INFINITY && given->stiffness == 0 &&
           given->damping == 0 && given->max_force == 0 && given->effort == 0 &&
           given->armature == 0 && !joint->is_ball && given->break_force == INFINITY &&
           given->break_torque == INFINITY;
}

/// Visits the dynamic bodies that share a joint with this one.
void rw_visit_joined(rw_world *world, uint32_t slot, void (*visit)(rw_world *, uint32_t));

/// Whether a joint holds it to the world, or to a body that is not dynamic.
bool rw_is_joined_to_fixed(const rw_world *world, uint32_t slot);

/// Appends the ids of the gears and tendons on a joint, in ascending order.
void rw_list_couplings(const rw_world *world, const rw_joint_record *record, rw_indices *ids);

/// Whether a joint keeps two bodies from colliding.
bool rw_joint_filters_pair(const rw_world *world, uint32_t slot_a, uint32_t slot_b);

/// A body is about to wake, fall asleep or change its kind or its mass.
void rw_replan_joints_of(rw_world *world, uint32_t slot);

/// A body is about to change its batch, and its substeps to become this many times as long.
void rw_scale_joint_impulses(rw_world *world, uint32_t slot, float factor);

#endif
