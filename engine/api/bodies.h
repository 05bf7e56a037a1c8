/// Changes to a rigid body that also concern joints and soft bodies. A step makes them too.
#ifndef RW_API_BODIES_H
#define RW_API_BODIES_H

#include "world/body_check.h"

/// Makes an existing body what a definition says, once that has passed its checks.
void rw_rewrite_body(rw_world *world, uint32_t slot, const rw_body_def *def,
                     const rw_checked_body *checked);

/// After a change to a body's pose, velocity or layer: its pairs are looked for again.
void rw_refit_colliders(rw_world *world, uint32_t slot);

/// Wakes what touched it.
void rw_remove_body_at(rw_world *world, uint32_t slot);

/// Wakes a body and what touches it, and has its pairs updated.
void rw_wake_with_neighbours(rw_world *world, uint32_t slot);

#endif
