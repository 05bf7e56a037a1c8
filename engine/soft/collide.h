/// Making a soft body's contacts for a tick. They are added to those of the first body.
#ifndef RW_SOFT_COLLIDE_H
#define RW_SOFT_COLLIDE_H

#include "soft/body.h"

void rw_collide_with_rigid(rw_world *world, rw_soft_body *body, uint32_t collider);

/// At the end of a tick: remembers the contacts between nodes that bear on a rigid part. A face
/// that lies flat on one shows only one of its points at a time, and would flutter without the
/// others.
void rw_cache_contacts(rw_soft_body *body);

/// Returns the count of contacts that are to be solved. Those after them only tell of a touch
/// between edges, which is left to a new pair of the body's.
uint32_t rw_collide_with_soft(const rw_world *world, rw_soft_body *body, rw_soft_body *other);

/// This makes only a pair.
void rw_collide_with_itself(const rw_world *world, rw_soft_body *body);

#endif
