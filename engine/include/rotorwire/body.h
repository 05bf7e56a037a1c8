/// Rigid bodies. A body is known by its id, which is never 0 and never used twice.
#ifndef ROTORWIRE_BODY_H
#define ROTORWIRE_BODY_H

#include "rotorwire/character.h"
#include "rotorwire/shape.h"
#include "rotorwire/world.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum rw_body_kind {
    RW_DYNAMIC,
    RW_STATIC,
    RW_KINEMATIC, ///< keeps its velocity and spin, whatever it meets
} rw_body_kind;

#define RW_NO_COLOR UINT32_MAX

/// How a body's mass is spread, in its own frame. What is all zeros follows from the shape.
typedef struct rw_mass_def {
    bool has_center;
    float center[RW_MAX_DIMENSION];
    /// kg m^2, about the centre of mass: the symmetric matrix over planes, with entry (p, q <= p)
    /// at p(p+1)/2 + q. With that of a lower dimension, the further axes go by the shape. The world
    /// copies it. One that is read back lasts until the body is changed.
    const float *inertia;
    uint32_t inertia_count;
    /// kg: the mass that has this inertia, or 0 for the body's. It reads back as the body's, so
    /// that the inertia grows in proportion if only the mass is changed.
    float inertia_mass;
} rw_mass_def;

/// A body, to add or as it is now. Start from rw_default_body_def.
typedef struct rw_body_def {
    uint32_t id;      ///< above every id so far, or 0 for the next one
    const char *name; ///< NULL is ""
    uint32_t color;   ///< 0xrrggbb or RW_NO_COLOR; only kept for whoever draws the body
    rw_body_kind kind;
    rw_shape_def shape;
    float position[RW_MAX_DIMENSION]; ///< of the shape's origin
    float velocity[RW_MAX_DIMENSION]; ///< of the centre of mass
    float rotor[RW_MAX_ROTOR];        ///< within 2% of a rotation; the rest is corrected
    float spin[RW_MAX_PLANES];        ///< in the world frame
    float density;                    ///< used when `mass` is 0
    /// A dynamic body reads back with its mass, however that was given. Any other keeps what it was
    /// given, for when it becomes dynamic.
    float mass;
    rw_mass_def distribution;

    const char *group;    ///< bodies of one group ignore each other; NULL or "" is none
    const char *layer;    ///< NULL or "" is "default"
    const char *material; ///< NULL or "" is "default"
    bool sensor;          ///< reports the moving bodies that overlap it, and touches nothing
    bool bullet; ///< is swept against moving bodies in every tick, and not only after a blow
    bool asleep; ///< starts asleep, if it is at rest and the world allows sleep
    /// Stands still and touches nothing, and so costs a step nothing. Joints to it still hold.
    bool disabled;
    float linear_damping;  ///< 1/s
    float angular_damping; ///< 1/s
    float gravity_scale;
    uint32_t locked_axes;   ///< bit i keeps the centre of mass from moving along world axis i
    uint32_t locked_planes; ///< bit p keeps the body from turning in world plane p
    float force[RW_MAX_DIMENSION]; ///< N, at the centre of mass, until it is changed
    float torque[RW_MAX_PLANES];   ///< N m, in the world frame, until it is changed
    /// m/s, in the body's frame: how its surface runs under what touches it, as a conveyor's does.
    float surface_velocity[RW_MAX_DIMENSION];

    rw_character character;
} rw_body_def;

typedef struct rw_impulse {
    float linear[RW_MAX_DIMENSION]; ///< N s
    float angular[RW_MAX_PLANES];   ///< N m s
    bool at_point;                  ///< otherwise at the centre of mass
    float point[RW_MAX_DIMENSION];  ///< in the world frame
} rw_impulse;

/// A dynamic ball of radius 0.5 and density 1, at rest at the origin.
rw_body_def rw_default_body_def(void);

/// Writes exp(-angles / 2), the rotor that turns by a bivector of angles.
rw_status rw_rotor_from_angles(uint32_t dimension, const float *angles, float *rotor,
                               rw_error *error);

/// Writes the new body's id to `id`, unless that is NULL.
rw_status rw_world_add_body(rw_world *world, const rw_body_def *def, uint32_t *id, rw_error *error);

rw_status rw_world_remove_body(rw_world *world, uint32_t id, rw_error *error);

/// Describes a body as it is now. Adding the result to another world makes the same body.
rw_status rw_world_read_body(const rw_world *world, uint32_t id, rw_body_def *def, rw_error *error);

/// Makes the body `def->id` what `def` describes: read it, change what should change, and write it.
/// It wakes, with all that touches it. What is left as it was read keeps its bits.
rw_status rw_world_write_body(rw_world *world, const rw_body_def *def, rw_error *error);

/// Refuses a body that is not dynamic, and an impulse that would pass RW_MAX_SPEED or RW_MAX_SPIN.
rw_status rw_world_apply_impulse(rw_world *world, uint32_t id, const rw_impulse *impulse,
                                 rw_error *error);

/// Acts from the next tick, on existing contacts too.
rw_status rw_world_set_body_layer(rw_world *world, uint32_t id, const char *layer, rw_error *error);

/// The same for bodies of the same shape, and 0 if there is no such body.
uint64_t rw_world_shape_hash(const rw_world *world, uint32_t id);

/// The hull or polytope that a body is (part 0), or that a part of its compound is; otherwise NULL.
/// It lasts while a body has the shape.
const rw_polyhedron *rw_world_polyhedron(const rw_world *world, uint32_t id, uint32_t part);

/// Writes every id in ascending order.
uint32_t rw_world_read_ids(const rw_world *world, uint32_t room, uint32_t *ids);

/// Writes packed columns, by ascending id, for the rw_counts.moving_bodies that are not static:
/// an id, n coordinates and 2^(n-1) rotor components each.
uint32_t rw_world_read_poses(const rw_world *world, uint32_t room, uint32_t *ids, float *positions,
                             float *rotors);

#ifdef __cplusplus
}
#endif

#endif
