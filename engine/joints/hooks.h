/// What the world and its step ask of the joints. All of it works on a world that has none.
#ifndef RW_JOINTS_HOOKS_H
#define RW_JOINTS_HOOKS_H

#include "world/world.h"

/// Visits the dynamic bodies that share a joint with this one.
void rw_visit_joined(rw_world *world, uint32_t slot, void (*visit)(rw_world *, uint32_t));

/// Visits the slots of each awake joint. The first may be RW_NONE, for the world.
void rw_visit_awake_joints(rw_world *world, void (*visit)(rw_world *, uint32_t, uint32_t));

/// Whether a joint holds it to the world, or to a body that is not dynamic.
bool rw_is_tied_down(const rw_world *world, uint32_t slot);

/// Whether a joint keeps two bodies from colliding.
bool rw_are_kept_apart(const rw_world *world, uint32_t slot_a, uint32_t slot_b);

/// A body is about to wake, fall asleep or change its kind or its mass.
void rw_replan_joints_of(rw_world *world, uint32_t slot);

/// A body was put somewhere else, so its joints forget their impulses and their turns.
void rw_restart_joints_of(rw_world *world, uint32_t slot);

/// A body is about to change its batch, and its substeps to become this many times as long.
void rw_scale_joint_impulses(rw_world *world, uint32_t slot, float factor);

/// Lists them as lost in the event log, if asked to.
void rw_remove_joints_of(rw_world *world, uint32_t slot, bool report);

uint64_t rw_hash_joints(uint64_t hash, const rw_world *world);

/// J, stored in springs.
double rw_joints_energy(const rw_world *world);

/// These two take NULL too.
rw_joints *rw_joints_copy(const rw_joints *source);
void rw_joints_destroy(rw_joints *joints);

/// The joints' passes in a subtick: prepare, then push and relax in each substep, then finish.
typedef enum rw_joint_pass {
    RW_PREPARE_JOINTS,     ///< before gravity or contacts have changed any velocity
    RW_PUSH_JOINTS,        ///< before the bodies move
    RW_RELAX_JOINTS,       ///< after they have
    RW_RELAX_JOINTS_AGAIN, ///< after contacts have changed the velocities
    RW_FINISH_JOINTS,      ///< measures their forces, and removes those that broke
} rw_joint_pass;

void rw_run_on_joints(rw_world *world, rw_joint_pass pass);

/// How many joints the subtick at hand has.
uint32_t rw_due_joint_count(const rw_world *world);

/// After an impulse on these two in a substep, lets the bodies that are joined to them take part.
void rw_pass_on_through_joints(rw_world *world, uint32_t slot_a, uint32_t slot_b);

/// Raises the demands of joined bodies for the coming tick, and tells whether their levels need a
/// review.
bool rw_note_joint_demands(rw_world *world);

#endif
