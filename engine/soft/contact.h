/// What holds nodes to something else for one tick.
#ifndef RW_SOFT_CONTACT_H
#define RW_SOFT_CONTACT_H

#include "soft/elements.h"
#include "soft/kernels.h"
#include "world/world.h"

typedef struct rw_soft_body rw_soft_body;

enum {
    RW_CONTACT_NODES = RW_DIM + 2 ///< a face's and a link's
};

/// An awake rigid body, as it moves through the steps of the soft bodies that it touches.
typedef struct rw_partner {
    rw_motion velocity, travel;
    rw_motion gain;   ///< of velocity in a step, from all but soft bodies
    rw_motion pushed; ///< the velocity that soft bodies have given it in this substep
    uint32_t slot, id;
    uint32_t host; ///< the place of an awake soft body that touches it
    uint32_t next; ///< in its group
} rw_partner;

/// A weighted sum of nodes, and a point of a rigid body. A node of another soft body counts with a
/// negative weight, and then there is no rigid body.
typedef struct rw_stencil {
    uint32_t count;
    uint32_t slot;      ///< of the rigid body, or RW_NONE
    uint32_t partner;   ///< RW_NONE unless that is awake
    float inverse_mass; ///< the speed that a unit of impulse gives the sum
    rw_vector arm;      ///< from the rigid body's centre of mass
    float weights[RW_CONTACT_NODES];
    rw_particle *nodes[RW_CONTACT_NODES];
} rw_stencil;

typedef struct rw_soft_contact {
    rw_vector normal; ///< the way in which it pushes the sum
    float level;      ///< of the sum along the normal, less the partner's travel, when they touch
    float friction;
    float restitution;
    float approach;             ///< m/s, with which they came nearer when it last did nothing
    float rebound;              ///< m/s, with which they part in this step
    float normal_impulse;       ///< N s along the normal, in the last step
    rw_vector friction_impulse; ///< N s across it
    float closing;              ///< m that the tick would bring them nearer
    uint32_t body, part;        ///< rigid, by id; 0 for a soft one
    uint32_t hit;               ///< among its owner's
    rw_stencil stencil;
} rw_soft_contact;

typedef RW_ARRAY(rw_soft_contact) rw_soft_contacts;

/// What a soft body's contacts with one other body have done in a tick.
typedef struct rw_soft_hit {
    uint32_t other;          ///< by id
    float impulse;           ///< N s, along their normals
    float impact_impulse;    ///< N s that it takes to stop the points that struck
    float speed;             ///< of the fastest of those
    rw_vector point, normal; ///< where that was, in the world, and toward the other
} rw_soft_hit;

typedef struct rw_attachment_constraint {
    rw_vector anchor; ///< at the start of the tick, from the soft body's origin
    rw_stencil stencil;
} rw_attachment_constraint;

/// A feature of one body, and an element or a cluster of the other that is near it.
typedef struct rw_candidate {
    rw_feature feature; ///< without the nodes that it shares with the element
    const rw_feature *element;
    uint32_t index;   ///< of the feature in its surface
    rw_vector normal; ///< from the element to the feature, when they were last measured
    float thickness;  ///< m, that they keep apart
    float due;        ///< the pair's travel at which they are measured again
    uint32_t contact; ///< their first, or RW_NONE until they need any
    uint8_t side;     ///< of the feature's body
    bool exact;       ///< the thickness is exact, and not just a bound from above
} rw_candidate;

typedef struct rw_soft_pair {
    rw_soft_body *bodies[2]; ///< the first owns the pair
    rw_indices features[2];  ///< of each, those that can touch the other
    rw_surface surface;
    uint32_t hit; ///< among the owner's
    /// m. Bounds on how far any two points have moved relative to each other since the candidates
    /// were listed, and will in this step.
    float travel, step_travel;
    float reach; ///< the travel for which the list is whole
    RW_ARRAY(rw_candidate) candidates;
    rw_soft_contacts contacts;
} rw_soft_pair;

RW_INLINE rw_vector rw_stencil_position(const rw_stencil *stencil)
{
    rw_vector sum = rw_scale(stencil->nodes[0]->position, stencil->weights[0]);
    for (uint32_t k = 1; k < stencil->count; k++)
        sum = rw_add_scaled(sum, stencil->nodes[k]->position, stencil->weights[k]);
    return sum;
}

RW_INLINE rw_vector rw_stencil_velocity(const rw_stencil *stencil)
{
    rw_vector sum = rw_scale(stencil->nodes[0]->velocity, stencil->weights[0]);
    for (uint32_t k = 1; k < stencil->count; k++)
        sum = rw_add_scaled(sum, stencil->nodes[k]->velocity, stencil->weights[k]);
    return sum;
}

RW_INLINE void rw_stencil_add(rw_stencil *stencil, rw_particle *node, float weight)
{
    stencil->nodes[stencil->count] = node;
    stencil->weights[stencil->count++] = weight;
    stencil->inverse_mass += weight * weight * node->inverse_mass;
}

#endif
