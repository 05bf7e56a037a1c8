/// The stages of a step.
#ifndef RW_STEP_STAGES_H
#define RW_STEP_STAGES_H

#include "step/scratch.h"

/// Makes a pair of every two colliders whose proxies have come to overlap.
void rw_find_pairs(rw_world *world);

/// Around all that moves bodies: stills those that lack some of their pairs, and lets them go
/// again.
void rw_hold_bodies(rw_world *world);
void rw_release_bodies(rw_world *world);

/// Brings up to date the contacts of the pairs that have moved enough to need it.
void rw_update_contacts(rw_world *world);

/// Runs the substeps. It leaves each awake body a new velocity, and its travel in its ledger.
void rw_solve(rw_world *world);

/// Moves the bodies by their travel, and removes those that leave the world.
void rw_move_bodies(rw_world *world);

/// Part of moving: takes back the bodies of the noted flights that went through something.
void rw_sweep_flights(rw_world *world);

#endif
