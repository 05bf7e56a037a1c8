/// The stages of a step.
#ifndef RW_STEP_STAGES_H
#define RW_STEP_STAGES_H

#include "world/scratch.h"

/// Does the work unless the step has been broken off, and counts its time.
void rw_run_stage(rw_world *world, rw_stage stage, void (*work)(rw_world *));

/// Makes a pair of every two colliders whose proxies have come to overlap.
void rw_find_pairs(rw_world *world);

/// Around all that moves bodies: freezes those that lack some of their pairs, and lets them go
/// again.
void rw_hold_bodies(rw_world *world);
void rw_release_bodies(rw_world *world);

/// Now and then, lets go of some of what bodies have asked of their level.
void rw_decay_demands(rw_world *world);

/// Brings up to date the contacts of the pairs that have moved enough to need it.
void rw_update_contacts(rw_world *world);

/// Decides into how many subticks each island cuts this tick, and lists the bodies by level.
void rw_choose_levels(rw_world *world);

/// Takes every awake body to the end of the tick, with the stages below.
void rw_run_subticks(rw_world *world);

/// Runs the substeps of the world's subtick. It leaves each of its bodies a new velocity, and its
/// travel in its step state.
void rw_solve(rw_world *world);

/// Moves those bodies by their travel, and removes the ones that leave the world.
void rw_move_bodies(rw_world *world);

/// Continuous collision: moves back the fast bodies that went through something.
void rw_sweep_fast_bodies(rw_world *world);

/// Between two subticks: as rw_find_pairs and rw_update_contacts, for the bodies that were listed.
void rw_find_more_pairs(rw_world *world);
void rw_list_due_pairs(rw_world *world, const rw_indices *slots);
void rw_update_due_contacts(rw_world *world);

#endif
