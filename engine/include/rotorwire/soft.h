/// Soft bodies: nodes, and the distances and volumes that they want to keep. Their ids count on
/// with those of rigid bodies, and rw_world_remove_body, rw_world_apply_impulse and
/// rw_world_set_body_layer take them too.
#ifndef ROTORWIRE_SOFT_H
#define ROTORWIRE_SOFT_H

#include <math.h>

#include "rotorwire/body.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    RW_MAX_SOFT_NODES = 500000,
    RW_MAX_DENSE_NODES = 2048, ///< of a body with a matrix
    RW_MAX_SOFT_LINKS = 4000000,
    RW_MAX_SOFT_SIMPLICES = 1000000, ///< cells, and as many faces
    RW_MAX_SOFT_PARTS = 16000000,    ///< nodes, links, cells and faces in one world
    RW_MAX_SOFT_SUBSTEPS = 4096,     ///< a tick
    RW_MAX_PINNED_BOXES = 256,
};

#define RW_MIN_NODE_MASS 1e-9f ///< kg
#define RW_MAX_NODE_MASS 1e9f  ///< kg
#define RW_MAX_SOFT_STIFFNESS 1e12f
#define RW_MAX_SOFT_FACTOR 1e3f ///< a strength, a volume stiffness, a rest scale or a tear strain

/// For a rest length or a volume that the engine is to work out.
#define RW_AS_PLACED (-HUGE_VALF)

typedef enum rw_soft_model {
    RW_XPBD,   ///< links are compliant constraints: stable at any stiffness, and slightly damped
    RW_MATRIX, ///< summed offsets drive a smoothed acceleration: exact springs, at any cost
} rw_soft_model;

typedef struct rw_soft_node {
    float position[RW_MAX_DIMENSION];
    float velocity[RW_MAX_DIMENSION];
    float rest_position[RW_MAX_DIMENSION]; ///< what "as placed" means, if not the position
    float mass;
    bool has_rest_position;
    bool pinned;
} rw_soft_node;

typedef struct rw_soft_link {
    uint32_t a, b;
    float rest_length; ///< or RW_AS_PLACED
    float strength;    ///< its stiffness as a multiple of the body's
} rw_soft_link;

/// Holds a node to a point of a rigid body, until that body is removed.
typedef struct rw_attachment {
    uint32_t node;
    uint32_t body;
    bool has_anchor;                ///< otherwise it is where the node is
    float anchor[RW_MAX_DIMENSION]; ///< in the rigid body's frame
} rw_attachment;

typedef enum rw_generator_kind {
    RW_NO_GENERATOR,
    RW_ROPE,      ///< from, to, counts[0], bending
    RW_CLOTH,     ///< n - 1 half extents and counts, along x, z, w, ...; shear, bending
    RW_BLOCK,     ///< n half extents and counts
    RW_SOFT_BALL, ///< radius, counts[0]
} rw_generator_kind;

/// A lattice about the origin. Its nodes are numbered along the first axis first.
typedef struct rw_generator {
    rw_generator_kind kind;
    uint32_t counts[RW_MAX_DIMENSION]; ///< of nodes
    float half_extents[RW_MAX_DIMENSION];
    float from[RW_MAX_DIMENSION], to[RW_MAX_DIMENSION];
    float radius;
    float shear;   ///< the strength of diagonal links
    float bending; ///< the strength of links that skip a node; 0 for none
} rw_generator;

/// What is set for a whole body, and can be changed at no cost.
typedef struct rw_soft_settings {
    const char *name, *layer, *material; ///< as for a rigid body
    uint32_t color;
    float stiffness; ///< N/m a link
    /// XPBD: a damping ratio from 0 to 1. MATRIX: the smoothing factor d, in (0, 1].
    float damping;
    float node_radius;      ///< the skin's thickness
    float volume_stiffness; ///< of cells, relative to links
    float rest_scale;       ///< multiplies every rest length
    float tear_strain;      ///< a link tears at 1 + this times its rest length; 0 for never
    float drag;             ///< 1/s
    uint32_t substeps;      ///< at least this many a tick; 0 lets the engine choose
    bool self_collision;
    bool disabled; ///< as for a rigid body; its attachments do not pull
} rw_soft_settings;

typedef struct rw_pinned_box {
    float min[RW_MAX_DIMENSION], max[RW_MAX_DIMENSION];
} rw_pinned_box;

/// A soft body, to add or as it is now. Start from rw_default_soft_def, and give either a generator
/// or nodes.
typedef struct rw_soft_def {
    uint32_t id; ///< above every id so far, or 0 for the next one
    rw_soft_model model;
    rw_soft_settings settings;
    rw_generator generator;

    const rw_soft_node *nodes;
    size_t node_count;
    /// The symmetric matrix: entry (i, j <= i) at i(i+1)/2 + j, with a diagonal of zeros. With
    /// neither this nor links, every pair of nodes rests at its distance as placed.
    const float *rest_lengths;
    size_t rest_length_count;
    const rw_soft_link *links;
    size_t link_count;
    bool sparse;           ///< it has only the links, even if there are none
    const uint32_t *cells; ///< n + 1 nodes each, in either winding
    /// NULL, or one a cell, signed for its winding. One that is RW_AS_PLACED follows from the
    /// cell's rest lengths if it has them all.
    const float *cell_volumes;
    size_t cell_count;
    const uint32_t *faces; ///< n nodes each; with none, the cells' boundary collides
    size_t face_count;

    /// These turn and then move all nodes, and add to their velocities.
    float rotor[RW_MAX_ROTOR], position[RW_MAX_DIMENSION], velocity[RW_MAX_DIMENSION];
    /// Of all nodes together. With 0 they keep their own, or a generator's share 1 kg.
    float mass;
    const uint32_t *pinned;
    size_t pinned_count;
    const rw_pinned_box *pinned_within; ///< the nodes that start in these are pinned too
    size_t pinned_within_count;
    const rw_attachment *attachments;
    size_t attachment_count;
    bool asleep; ///< starts asleep, if it is at rest and the world allows sleep
} rw_soft_def;

typedef struct rw_node_change {
    uint32_t node;
    bool has_position, has_velocity, has_pinned, pinned;
    float position[RW_MAX_DIMENSION], velocity[RW_MAX_DIMENSION];
} rw_node_change;

/// Finds the link by its nodes, in either order. A matrix has no strengths.
typedef struct rw_link_change {
    uint32_t a, b;
    bool has_rest_length, has_strength;
    float rest_length, strength;
} rw_link_change;

/// The parts take effect in this order. All zeros changes nothing.
typedef struct rw_soft_change {
    const rw_soft_settings *settings;
    const rw_node_change *nodes;
    size_t node_count;
    const rw_link_change *links;
    size_t link_count;
    const uint32_t *detach; ///< nodes
    size_t detach_count;
    const rw_attachment *attach;
    size_t attach_count;
} rw_soft_change;

/// A link that tore. With it went every cell and face that had both its nodes.
typedef struct rw_tear {
    uint32_t body, a, b;
} rw_tear;

typedef struct rw_tears {
    const rw_tear *items; ///< those of one body are together
    size_t count;
} rw_tears;

/// XPBD at 1000 N/m with a damping ratio of 0.1, and no nodes yet.
rw_soft_def rw_default_soft_def(void);

/// Writes the new body's id to `id`, unless that is NULL.
rw_status rw_world_add_soft_body(rw_world *world, const rw_soft_def *def, uint32_t *id,
                                 rw_error *error);

/// Wakes the body, and all that touches it.
rw_status rw_world_change_soft_body(rw_world *world, uint32_t id, const rw_soft_change *change,
                                    rw_error *error);

/// Spells a body out as it is now, but leaves `nodes` NULL. With rw_world_read_soft_nodes for
/// those, adding the result to another world makes the same body.
rw_status rw_world_read_soft_body(const rw_world *world, uint32_t id, rw_soft_def *def,
                                  rw_error *error);

/// Here and below, the soft body exists.
uint32_t rw_world_read_soft_nodes(const rw_world *world, uint32_t id, uint32_t room,
                                  rw_soft_node *nodes);

/// Writes n floats a node to each that is not NULL.
uint32_t rw_world_read_soft_motion(const rw_world *world, uint32_t id, uint32_t room,
                                   float *positions, float *velocities);

/// Writes every soft body's id in ascending order.
uint32_t rw_world_read_soft_ids(const rw_world *world, uint32_t room, uint32_t *ids);

/// Those of the last tick.
rw_tears rw_world_tears(const rw_world *world);

/// A measure of what the soft bodies cost a tick while all are awake, contacts aside: the sum of
/// their nodes, links and cells, each times its body's steps.
uint64_t rw_world_soft_work(const rw_world *world);

#ifdef __cplusplus
}
#endif

#endif
