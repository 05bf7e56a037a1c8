/// Links cannot tell a body from its mirror image, and cells that turn back one by one can leave it
/// in a knot. So a body that is in good part flat or inside out is led back to its shape as a
/// whole.
#ifndef RW_SOFT_INVERSION_H
#define RW_SOFT_INVERSION_H

#include "soft/body.h"

/// After a tick: starts a recovery if its last step found too many cells crushed.
void rw_watch_crushing(const rw_world *world, rw_soft_body *body);

/// Sets the velocities of a recovering body for now. It keeps its momentum.
void rw_match_shape(const rw_world *world, rw_soft_body *body);

#endif
