/// Adding, replacing and removing the joints of a world.
#ifndef RW_JOINTS_STORE_H
#define RW_JOINTS_STORE_H

#include "world/joints.h"

/// Makes the world's store of joints, if it has none yet.
rw_joints *rw_joints_of(rw_world *world);

void rw_wake_joined(rw_world *world, const rw_joint_record *record);

/// Adds a valid joint whose id is above all so far, and returns its record's index. Like the next
/// two, it wakes the joint's bodies.
uint32_t rw_insert_joint(rw_world *world, const rw_joint *joint);

/// The id, the kind and the bodies are the same.
void rw_replace_joint(rw_world *world, uint32_t index, const rw_joint *joint);

/// The couplings on it go too. With `report` the event log lists them all as lost.
void rw_remove_joint_at(rw_world *world, uint32_t index, bool report);

/// A body was put somewhere else, so its joints forget their impulses and their turns.
void rw_restart_joints_of(rw_world *world, uint32_t slot);

/// A body was given another velocity, which the armatures of its joints take on.
void rw_match_armatures_of(rw_world *world, uint32_t slot);

void rw_remove_joints_of(rw_world *world, uint32_t slot, bool report);

uint64_t rw_hash_joints(uint64_t hash, const rw_world *world);

/// These two take NULL too.
rw_joints *rw_joints_copy(const rw_joints *source);

void rw_joints_destroy(rw_joints *joints);

#endif
