/// Two soft bodies that touch, or one that collides with itself. Their nodes stray too far within a
/// tick for contacts that are made once, so these are made as the steps go.
#ifndef RW_SOFT_PAIR_H
#define RW_SOFT_PAIR_H

#include "soft/body.h"

/// Gives the owner a pair for this tick, with no features yet.
rw_soft_pair *rw_open_soft_pair(rw_soft_body *owner, rw_soft_body *other, rw_surface surface);

/// Makes the contacts that a step of h seconds needs at the nodes' present velocities. True if that
/// step would break one of them badly. `again` tells that the nodes are where they were last time.
bool rw_update_soft_pair(const rw_world *world, rw_soft_pair *pair, float h, bool again);

void rw_soft_pair_free(rw_soft_pair *pair);

#endif
