/// Where a soft body is, and where it is going.
#ifndef RW_SOFT_BOUNDS_H
#define RW_SOFT_BOUNDS_H

#include "soft/body.h"

/// Toward zero.
rw_vector rw_whole_metres(rw_vector point);

/// Whether the middle of its nodes is within the world's bounds, and input could name every node.
bool rw_is_soft_in_bounds(const rw_world *world, const rw_soft_state *state);

/// After any change to the nodes or the settings: moves the origin, the bounds and the proxy.
void rw_update_soft_bounds(rw_world *world, rw_soft_body *body);

/// All that the body can touch in a tick, in the world.
rw_bounds rw_reach_of(const rw_soft_body *body);

RW_INLINE rw_bounds rw_bounds_move(rw_bounds bounds, rw_vector shift)
{
    return (rw_bounds){rw_add(bounds.low, shift), rw_add(bounds.high, shift)};
}

/// Shifts the body until the middle of its nodes is within the world's bounds.
void rw_move_soft_into_bounds(rw_world *world, rw_soft_body *body);

/// As rw_stop_at_bounds.
bool rw_stop_soft_at_bounds(rw_world *world, uint32_t id);

#endif
