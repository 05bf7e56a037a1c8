/// Joints. Each holds a body to a base: another body, or the world.
///
/// Joints have ids of their own, which are never 0 and never used twice. Adding, changing or
/// removing a joint wakes its bodies, and removing a body removes its joints.
#ifndef ROTORWIRE_JOINT_H
#define ROTORWIRE_JOINT_H

#include "rotorwire/world.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum rw_joint_kind {
    RW_POINT_JOINT,  ///< the anchors stay together, and the body turns freely
    RW_HINGE_JOINT,  ///< it turns in one plane only
    RW_SLIDER_JOINT, ///< it moves along one axis, and does not turn
    RW_WELD_JOINT,
    RW_ROD_JOINT,    ///< the anchors stay `length` apart
    RW_ROPE_JOINT,   ///< at most `length` apart
    RW_SPRING_JOINT, ///< pulled toward `length` apart
    RW_DRAG_JOINT,   ///< the body's anchor follows that of the base, which is the world
    RW_GEAR_JOINT,   ///< two other joints move together
    RW_TENDON_JOINT, ///< two other joints share limits, a spring or an effort
    RW_JOINT_KIND_COUNT,
} rw_joint_kind;

/// A frame fixed in a body. Its origin is the joint's anchor, its x axis is the axis of a slider or
/// of a point joint's cone, and its xy plane is the plane of a hinge.
typedef struct rw_mount {
    float position[RW_MAX_DIMENSION];
    float rotor[RW_MAX_ROTOR];
} rw_mount;

/// A joint's position is a hinge's angle, a slider's offset, the distance between the anchors of a
/// rod, rope or spring, or the angle between a point joint's axes. For an angle, read rad for m and
/// N m for N. What a kind of joint has no use for must keep its default.
typedef struct rw_joint_settings {
    float length;       ///< m, of a rod, rope or spring
    float rest;         ///< the position toward which a hinge or slider is sprung
    float stiffness;    ///< N/m
    float damping;      ///< N s/m
    float lower, upper; ///< limits to the position; infinite for none
    float motor_speed;  ///< m/s
    float max_force;    ///< N, of the motor or of a drag joint; 0 for no motor
    float effort;       ///< N, applied along the position until it is changed
    float break_force;  ///< N; infinite for never
    float break_torque; ///< N m; infinite for never
    float armature;     ///< kg, that moves with the position as a motor's rotor does
} rw_joint_settings;

/// What only a point joint has. Its spring, motor and effort act in every plane, so bivectors in
/// the base's frame take the place of `rest`, `motor_speed` and `effort`.
typedef struct rw_ball_settings {
    /// rad, of its turn in the mounts' yz plane; infinite for none. In each further plane that is
    /// square to the axis it turns by at most half their difference, either way.
    float lower_twist, upper_twist;
    float rest_rotation[RW_MAX_PLANES];
    float motor_spin[RW_MAX_PLANES];
    float torque[RW_MAX_PLANES];
} rw_ball_settings;

/// The position of a gear or a tendon is that of the follower, less `ratio` times that of the
/// leader. A gear holds it at `rest`. Removing either joint removes their coupling.
typedef struct rw_coupling {
    uint32_t follower, leader; ///< hinges or sliders
    float ratio;
} rw_coupling;

/// A joint, to add or as it is now. Start from rw_default_joint_def.
typedef struct rw_joint_def {
    uint32_t id;      ///< above every joint's so far, or 0 for the next one
    const char *name; ///< NULL is ""
    uint32_t holder;  ///< only kept for the caller
    rw_joint_kind kind;
    uint32_t body;
    uint32_t base; ///< 0 is the world
    bool collide;  ///< whether the two still do
    bool disabled; ///< it holds nothing, and costs a step nothing
    rw_mount on_body, on_base;
    rw_joint_settings settings;
    rw_ball_settings ball;
    rw_coupling coupling;
} rw_joint_def;

/// Where a joint is in the world frame, with its bodies as they are now. NULL takes the default.
typedef struct rw_joint_placement {
    const float *anchor; ///< on the body; by default its position
    /// By default the anchor, or for a rod, rope or spring the position of the base.
    const float *base_anchor;
    const float *axis;  ///< of a slider or a point joint, of any length but zero; by default x
    const float *plane; ///< of a hinge: the outer product of two vectors; by default xy
} rw_joint_placement;

typedef struct rw_joint_state {
    float position, speed; ///< a hinge's angle counts whole turns
    /// What the joint did to its body, in the world frame, as a mean over the last tick in which it
    /// was awake.
    float force[RW_MAX_DIMENSION];
    float torque[RW_MAX_PLANES]; ///< about the anchor
    float motor_force;           ///< the part of those that came from the motor and the effort
} rw_joint_state;

/// Between the origins of two bodies that have yet to be named, with no limit and no motor.
rw_joint_def rw_default_joint_def(rw_joint_kind kind);

/// In lower case: "hinge".
const char *rw_joint_kind_name(rw_joint_kind kind);

/// Fills in the mounts of a definition that has its kind and bodies. It also gives a rod, rope or
/// spring the length that it spans, and a drag joint settings that suit its body's mass. A gear or
/// a tendon needs only its coupling. It gets a body of each joint, and its position as `rest`.
rw_status rw_world_place_joint(const rw_world *world, const rw_joint_placement *placement,
                               rw_joint_def *def, rw_error *error);

/// Writes the new joint's id to `id`, unless that is NULL.
rw_status rw_world_add_joint(rw_world *world, const rw_joint_def *def, uint32_t *id,
                             rw_error *error);

rw_status rw_world_remove_joint(rw_world *world, uint32_t id, rw_error *error);

rw_status rw_world_read_joint(const rw_world *world, uint32_t id, rw_joint_def *def,
                              rw_error *error);

/// Makes the joint `def->id` what `def` describes. Its kind and what it joins cannot change.
rw_status rw_world_write_joint(rw_world *world, const rw_joint_def *def, rw_error *error);

rw_status rw_world_read_joint_state(const rw_world *world, uint32_t id, rw_joint_state *state,
                                    rw_error *error);

/// Sets these two, of which one that is NULL stays. It checks and wakes as rw_world_write_joint
/// does, and gives the same bits.
rw_status rw_world_drive_joint(rw_world *world, uint32_t id, const float *effort,
                               const float *motor_speed, rw_error *error);

/// Ids that belong to the world, and last until its next change.
typedef struct rw_id_list {
    const uint32_t *items;
    uint32_t count;
} rw_id_list;

/// Puts a hinge or a slider exactly at a position and a speed, of which one that is NULL stays. Its
/// body moves with all that hangs on it, or its base if the body is held fast, and the joints that
/// are geared to it follow. It lists the bodies that it changed in `moved`, unless that is NULL.
/// A joint in a loop is refused.
rw_status rw_world_move_joint(rw_world *world, uint32_t id, const float *position,
                              const float *speed, rw_id_list *moved, rw_error *error);

/// Writes the ids of the gears and tendons on a joint, in ascending order.
uint32_t rw_world_list_couplings(const rw_world *world, uint32_t id, uint32_t room, uint32_t *ids);

/// Writes the ids of one body's joints, or for 0 of all, in ascending order.
uint32_t rw_world_list_joints(const rw_world *world, uint32_t body, uint32_t room, uint32_t *ids);

#ifdef __cplusplus
}
#endif

#endif
