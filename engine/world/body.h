/// Rigid bodies, as a world keeps them. A body's slot indexes all the arrays of rw_bodies.
#ifndef RW_WORLD_BODY_H
#define RW_WORLD_BODY_H

#include <string.h>

#include "algebra/rotor.h"
#include "dynamics/motion.h"
#include "shapes/shape.h"

#include "core/color_set.h"
#include "core/id_map.h"
#include "rotorwire/body.h"

typedef struct rw_body {
    rw_vector centre; ///< of mass
    /// What the centre lacks, for being floats. It keeps slow motion going far from the origin.
    rw_vector remainder;
    rw_pose pose; ///< of the shape; its frame follows from the rotor
    rw_shape *shape;
    uint32_t id;
    uint32_t awake_at; ///< its place among the awake bodies, or RW_NONE
    uint16_t layer, material;
    uint8_t kind;       ///< the rw_body_kind that it acts as, which is static while it is disabled
    uint8_t given_kind; ///< the one that it was given
    bool sensor, bullet;
    bool disabled;   ///< it has no colliders
    bool held;       ///< it lacks some of its pairs, and stands still for this tick
    bool tumbles;    ///< it is free to turn, and its inertia differs by plane
    bool forced;     ///< it has a force, a torque, damping or a locked axis
    bool conveys;    ///< it has a surface velocity
    uint8_t level;   ///< as in world/level.h; 0 unless it is dynamic and awake
    bool late;       ///< it is catching up with its level
    bool promoted;   ///< within a tick, so that its island is due for a review
    bool buried;     ///< touched from opposite sides in a large island, at the last full review
    bool listed;     ///< in the list that a stage is making
    float demand;    ///< the most that it has lately asked for, as a factor on the tick rate
    float tolerance; ///< by which its island's demand was last divided
    float skin;      ///< m: its part of a contact's margin
    float mass;      ///< 0 unless it is dynamic
    float gravity_scale;
    /// m: how far it can go before one of its colliders may outgrow its proxy.
    float proxy_slack;
    rw_rotor rotor;
    rw_bivector momentum; ///< angular, of 1 kg; kept for a body that tumbles
    uint32_t resting;     ///< ticks in a row
    uint32_t coasting;    ///< ticks in a row in which it has not slowed down
    float peak_speed;     ///< m/s: how fast its fastest point moved in the last tick
    float strain;         ///< of its contacts at the last review, as in step/demand.h
    uint32_t first_collider;
    uint32_t first_edge; ///< of its pairs
    uint32_t first_joint;
    float linear_damping, angular_damping;
    uint32_t locked_axes, locked_planes;
    rw_vector force;
    rw_bivector torque;
    rw_vector surface_velocity; ///< in its own frame
    float given_mass, density;  ///< as they read back; the density counts if the mass is 0
    uint32_t color;
    uint64_t user_data;
    char *name;
    char *group;                 ///< or NULL
    rw_color_set used_colors[2]; ///< by rw_contact_location.a_is_fixed
} rw_body;

/// How a body moved in its last subtick and is about to in a tick, for telling when to update its
/// pairs. The turns are the farthest that turning moves its surface. All zeros at rest.
typedef struct rw_motion_bound {
    rw_vector shift;
    float turn;
    rw_vector next_shift;
    float next_turn;
} rw_motion_bound;

/// A convex part of a body. Its index is also that of its proxy.
typedef struct rw_collider {
    uint32_t body, part;
    uint32_t next; ///< of the same body
} rw_collider;

/// New bounds for a collider's proxy.
typedef struct rw_refit {
    uint32_t collider;
    rw_bounds bounds;
} rw_refit;
typedef RW_ARRAY(rw_refit) rw_refits;

typedef struct rw_bodies {
    RW_POOL(rw_body) all;
    rw_body_state *states;
    rw_step_state *step_states;
    rw_rare_state *rare_states;
    rw_inverse_mass *inverse_masses;
    rw_inertia_row *inertias;
    rw_motion_bound *motion_bounds;
    rw_vector_row *surface_velocities; ///< in the world frame
    uint32_t row_capacity;
    rw_id_map by_id;
    /// The dynamic bodies that do not sleep and the kinematic ones that move, in no order.
    rw_indices awake;
    uint32_t kept_awake;   ///< how many of those are known to stay so, while islands are looked for
    uint32_t static_count; ///< by their given kind
    uint32_t raised_count; ///< of bodies above level 0
    uint32_t anisotropic_count; ///< of bodies that are anisotropic
    uint32_t conveyor_count;    ///< of bodies that have a surface velocity
} rw_bodies;

#define RW_EACH_ROW_ARRAY(act)                                                                     \
    act(states) act(step_states) act(rare_states) act(inverse_masses) act(inertias)                \
        act(motion_bounds) act(surface_velocities)

/// Has only the vacant slots.
rw_bodies rw_bodies_make(void);

/// A slot that is all zeros, in every array.
uint32_t rw_bodies_alloc_slot(rw_bodies *bodies);

void rw_bodies_release_slot(rw_bodies *bodies, uint32_t slot);

/// Makes it have so many slots. Those that it gains are all zeros.
void rw_bodies_resize(rw_bodies *bodies, uint32_t count);

/// These two leave the shapes alone. The second frees only the slots, and what their bodies hold.
void rw_body_free(rw_body *body);
void rw_bodies_free(rw_bodies *bodies);

RW_INLINE bool rw_is_awake(const rw_body *body)
{
    return body->awake_at != RW_NONE;
}

RW_INLINE bool rw_is_asleep(const rw_body *body)
{
    return body->kind == RW_DYNAMIC && !rw_is_awake(body);
}

RW_INLINE uint32_t rw_layer_of(const rw_body *body, uint32_t part)
{
    uint32_t own = body->shape->mixed ? body->shape->parts[part].layer : 0;
    return own ? own - 1 : body->layer;
}

RW_INLINE uint32_t rw_material_of(const rw_body *body, uint32_t part)
{
    uint32_t own = body->shape->mixed ? body->shape->parts[part].material : 0;
    return own ? own - 1 : body->material;
}

RW_INLINE bool rw_is_in_group(const rw_body *body, const char *group)
{
    return group && body->group && strcmp(body->group, group) == 0;
}

/// From one centre of mass to another, as finely as if they were near the origin.
RW_INLINE rw_vector rw_offset_between(const rw_body *from, const rw_body *to)
{
    return rw_add(rw_sub(to->centre, from->centre), rw_sub(to->remainder, from->remainder));
}

/// Rounding is carried over, as in Kahan's sum.
RW_INLINE void rw_shift_centre(rw_body *body, rw_vector shift)
{
    rw_vector before = body->centre, whole = rw_add(shift, body->remainder);
    body->centre = rw_add(before, whole);
    body->remainder = rw_sub(whole, rw_sub(body->centre, before));
}

/// Holds a motion a little inside the limits for input, so that a body that is read can be written.
void rw_limit_motion(rw_body *body, rw_motion *velocity);

/// In the world frame.
rw_frame rw_principal_axes(const rw_body *body);

/// Of 1 kg.
rw_bivector rw_angular_momentum(const rw_body *body, rw_bivector spin);

/// Takes the frame of its rotor, and sets the origin from that and the centre of mass.
RW_INLINE void rw_set_frame(rw_body *body, const rw_frame *frame)
{
    body->pose.frame = *frame;
    body->pose.origin = rw_sub(body->centre, rw_rotate(frame, body->shape->centre));
}

RW_INLINE void rw_update_pose(rw_body *body)
{
    rw_frame frame = rw_rotor_frame(body->rotor);
    rw_set_frame(body, &frame);
}

/// Turns the surface velocity with the pose.
void rw_update_surface_velocity(rw_bodies *bodies, uint32_t slot);

/// Sets the inverse mass and the inverse inertia from the mass, the shape, the locks and the pose.
void rw_update_inverse_mass(rw_bodies *bodies, uint32_t slot);

/// Zeroes what the body's locks forbid.
rw_motion rw_apply_locks(const rw_body *body, rw_motion motion);

/// The velocity and spin that an impulse at the centre of mass and an angular one give.
RW_INLINE rw_motion rw_response_to(const rw_bodies *bodies, uint32_t slot, rw_vector linear,
                                   rw_bivector angular)
{
    const rw_inverse_mass *inverse_mass = &bodies->inverse_masses[slot];
    rw_motion response = {.c = {0}};
    response.linear = rw_stretch(linear, inverse_mass->linear);
    response.angular = inverse_mass->angular >= 0
                           ? rw_bivector_scale(angular, inverse_mass->angular)
                           : rw_inertia_apply(&bodies->inertias[slot].inverse, angular);
    return response;
}

/// A part's pose, as seen from a point of the world.
RW_INLINE rw_pose rw_part_pose(const rw_body *body, const rw_part *part, rw_vector from)
{
    rw_pose pose = {rw_sub(body->pose.origin, from), body->pose.frame};
    rw_go_to_part(&pose, part);
    return pose;
}

#endif
