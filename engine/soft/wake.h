/// Waking soft bodies, and finding what is near them.
#ifndef RW_SOFT_WAKE_H
#define RW_SOFT_WAKE_H

#include "soft/body.h"

/// Starts its rest anew too. What it touches wakes in the next tick.
void rw_wake_soft(rw_world *world, rw_soft_body *body);

/// Before a change that can end a touch: wakes the body, and all that is within its reach.
void rw_wake_soft_with_neighbours(rw_world *world, rw_soft_body *body);

/// Makes both broad phases fit for searching.
void rw_refresh_broad_phases(rw_world *world);

/// These fill `softs->neighbours` from the trees `first` to `last`, in an order that follows from
/// ids. Static bodies come last.
void rw_find_rigid_near(rw_world *world, rw_bounds bounds, rw_tree_kind first, rw_tree_kind last);

void rw_find_soft_near(rw_world *world, rw_bounds bounds, rw_tree_kind first, rw_tree_kind last);

#endif
