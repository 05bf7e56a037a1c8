/// What holds nodes to something else for one tick.
#ifndef RW_SOFT_CONTACT_H
#define RW_SOFT_CONTACT_H

#include "soft/particle.h"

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
typedef struct rw_grip {
    uint32_t count;
    uint32_t slot;    ///< of the rigid body, or RW_NONE
    uint32_t partner; ///< RW_NONE unless that is awake
    float give;       ///< the speed that a unit of impulse gives the sum
    rw_vector arm;    ///< from the rigid body's centre of mass
    float weights[RW_CONTACT_NODES];
    rw_particle *nodes[RW_CONTACT_NODES];
} rw_grip;

typedef struct rw_soft_contact {
    rw_vector normal; ///< the way in which it pushes the sum
    float level;      ///< of the sum along the normal, less the partner's travel, when they touch
    float friction;
    float restitution;
    float approach;      ///< m/s, with which they came nearer when it last did nothing
    float rebound;       ///< m/s, with which they part in this step
    float load;          ///< N s along the normal, in the last step
    rw_vector rub;       ///< and across it
    float closing;       ///< m that the tick would bring them nearer
    uint32_t body, part; ///< rigid, by id; 0 for a soft one
    uint32_t hit;        ///< among its owner's
    rw_grip grip;
} rw_soft_contact;

typedef RW_ARRAY(rw_soft_contact) rw_soft_contacts;

/// What a soft body's contacts with one other body have done in a tick.
typedef struct rw_soft_hit {
    uint32_t other;          ///< by id
    float impulse;           ///< N s, along their normals
    float blows;             ///< N s that it takes to stop the points that struck
    float speed;             ///< of the fastest of those
    rw_vector point, normal; ///< where that was, in the world, and toward the other
} rw_soft_hit;

/// An attachment.
typedef struct rw_tether {
    rw_vector anchor; ///< at the start of the tick, from the soft body's origin
    rw_grip grip;
} rw_tether;

RW_INLINE rw_vector rw_grip_position(const rw_grip *grip)
{
    rw_vector sum = rw_scale(grip->nodes[0]->position, grip->weights[0]);
    for (uint32_t k = 1; k < grip->count; k++)
        sum = rw_add_scaled(sum, grip->nodes[k]->position, grip->weights[k]);
    return sum;
}

RW_INLINE rw_vector rw_grip_velocity(const rw_grip *grip)
{
    rw_vector sum = rw_scale(grip->nodes[0]->velocity, grip->weights[0]);
    for (uint32_t k = 1; k < grip->count; k++)
        sum = rw_add_scaled(sum, grip->nodes[k]->velocity, grip->weights[k]);
    return sum;
}

RW_INLINE void rw_grip_add(rw_grip *grip, rw_particle *node, float weight)
{
    grip->nodes[grip->count] = node;
    grip->weights[grip->count++] = weight;
    grip->give += weight * weight * node->inverse_mass;
}

#endif
