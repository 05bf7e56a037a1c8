/// Two soft bodies that touch, or one that collides with itself. Their nodes stray too far within a
/// tick for contacts that are made once, so these are made as the steps go.
#ifndef RW_SOFT_PAIR_H
#define RW_SOFT_PAIR_H

#include "soft/contact.h"
#include "soft/surface.h"

#include "world/world.h"

/// A feature of one body, and an element or a cluster of the other that is near it.
typedef struct rw_candidate {
    rw_feature feature; ///< without the nodes that it shares with the element
    const rw_feature *element;
    uint32_t index;   ///< of the feature in its surface
    rw_vector normal; ///< from the element to the feature, when they were last measured
    float thickness;  ///< m, that they keep apart
    float due;        ///< the pair's way at which they are measured again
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
    float way, stride;
    float reach; ///< the way for which the list is whole
    RW_ARRAY(rw_candidate) candidates;
    rw_soft_contacts contacts;
} rw_soft_pair;

/// Gives the owner a pair for this tick, with no features yet.
rw_soft_pair *rw_open_soft_pair(rw_soft_body *owner, rw_soft_body *other, rw_surface surface);

/// Makes the contacts that a step of h seconds needs at the nodes' present velocities. True if that
/// step would break one of them badly. `again` tells that the nodes are where they were last time.
bool rw_update_soft_pair(const rw_world *world, rw_soft_pair *pair, float h, bool again);

void rw_soft_pair_free(rw_soft_pair *pair);

#endif
