/// Putting soft bodies into a world, removing them and copying them.
#ifndef RW_SOFT_STORE_H
#define RW_SOFT_STORE_H

#include "soft/body.h"

/// Takes over a sound state whose id is above all others, and derives the rest.
rw_soft_body *rw_adopt_soft_state(rw_world *world, const rw_soft_state *state);

/// Wakes what touched it.
void rw_remove_soft_body(rw_world *world, rw_soft_body *body);

#endif
