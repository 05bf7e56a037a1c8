/// Rigid bodies. A body is known by its id, which is never 0 and never used twice.
#ifndef ROTORWIRE_BODY_H
#define ROTORWIRE_BODY_H

#include "rotorwire/world.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum rw_body_kind {
    RW_DYNAMIC,
    RW_STATIC,
} rw_body_kind;

typedef enum rw_shape_kind {
    RW_BALL,
    RW_BOX,
    RW_HALF_SPACE, ///< all that lies behind the plane through the body's position; static only
} rw_shape_kind;

/// A shape in its body's frame.
typedef struct rw_shape_def {
    rw_shape_kind kind;
    union {
        struct {
            float radius;
        } ball;
        struct {
            float half_extents[RW_MAX_DIMENSION];
        } box;
        struct {
            float normal[RW_MAX_DIMENSION]; ///< of any length but zero
        } half_space;
    };
} rw_shape_def;

#define RW_NO_COLOR UINT32_MAX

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
    float mass;                       ///< reads back as 0 for a static body
    const char *layer;                ///< NULL or "" is "default"
    const char *material;             ///< NULL or "" is "default"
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

/// Refuses a static body, and an impulse that would pass RW_MAX_SPEED or RW_MAX_SPIN.
rw_status rw_world_apply_impulse(rw_world *world, uint32_t id, const rw_impulse *impulse,
                                 rw_error *error);

/// Acts from the next tick, on existing contacts too.
rw_status rw_world_set_body_layer(rw_world *world, uint32_t id, const char *layer, rw_error *error);

/// Writes every id in ascending order: rw_counts.bodies of them.
void rw_world_read_ids(const rw_world *world, uint32_t *ids);

/// Writes packed columns, by ascending id, for the rw_counts.moving_bodies that are not static:
/// an id, n coordinates and 2^(n-1) rotor components each.
void rw_world_read_poses(const rw_world *world, uint32_t *ids, float *positions, float *rotors);

#ifdef __cplusplus
}
#endif

#endif
