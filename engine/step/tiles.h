/// A fast wheel is on another tile in every tick. If each contact had to find its load anew, the
/// wheel of a heavy car would sink at every seam. So the tile that it leaves hands its impulses on.
#ifndef RW_STEP_TILES_H
#define RW_STEP_TILES_H

#include "world/scratch.h"

/// A ball counts once it has a joint, by which it can bear more than its weight.
RW_INLINE bool rw_is_wheel(const rw_body *body)
{
    return body->shape->is_wheel || (body->shape->turn_radius == 0 && body->first_joint != RW_NONE);
}

/// For a pair whose b is a wheel, and whose old contact is about to be replaced by the result. If
/// that has lifted off, the impulses are taken out of it and noted.
void rw_note_left_tile(const rw_world *world, rw_pair_result *result, rw_thread_scratch *thread);

/// Gives them to the wheels' other contacts on the same planes, once all are up to date.
void rw_hand_over_loads(rw_world *world);

#endif
