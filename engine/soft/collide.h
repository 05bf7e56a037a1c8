/// Making a soft body's contacts for a tick. They are added to those of the first body.
#ifndef RW_SOFT_COLLIDE_H
#define RW_SOFT_COLLIDE_H

#include "soft/body.h"

void rw_collide_with_rigid(rw_world *world, rw_soft_body *body, uint32_t collider);

/// At the end of a tick: remembers the contacts between nodes that bear on a rigid part. A face
/// that lies flat on one shows only one of its points at a time, and would flutter without the
/// others.
void rw_keep_footholds(rw_soft_body *body);

/// The other may be the body itself.
void rw_collide_with_soft(const rw_world *world, rw_soft_body *body, rw_soft_body *other);

#endif
