/// What a step asks of the joints. All of it works on a world that has none.
#ifndef RW_JOINTS_PASSES_H
#define RW_JOINTS_PASSES_H

#include "world/world.h"

/// Visits the slots of each awake joint. The first may be RW_NONE, for the world.
void rw_visit_awake_joints(rw_world *world, void (*visit)(rw_world *, uint32_t, uint32_t));

/// The joints' passes in a subtick: prepare, then solve and relax in each substep, then finish.
typedef enum rw_joint_pass {
    RW_PREPARE_JOINTS,     ///< before gravity or contacts have changed any velocity
    RW_SOLVE_JOINTS,       ///< before the bodies move
    RW_RELAX_JOINTS,       ///< after they have
    RW_RELAX_JOINTS_AGAIN, ///< after contacts have changed the velocities
    RW_FINISH_JOINTS,      ///< measures their forces, and removes those that broke
} rw_joint_pass;

void rw_run_on_joints(rw_world *world, rw_joint_pass pass);

/// How many joints the subtick at hand has.
uint32_t rw_due_joint_count(const rw_world *world);

/// After an impulse on these two in a substep, lets the bodies that are joined to them take part.
void rw_propagate_through_joints(rw_world *world, uint32_t slot_a, uint32_t slot_b);

/// Raises the demands of joined bodies for the coming tick, and tells whether their levels need a
/// review.
bool rw_add_joint_demands(rw_world *world);

#endif
