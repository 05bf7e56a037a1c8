/// What the step asks about rw_world_keep_body and rw_world_keep_joint.
#ifndef RW_WORLD_KEEP_H
#define RW_WORLD_KEEP_H

#include "world/world.h"

/// Whether the joint must not break in this tick.
bool rw_is_joint_kept(const rw_world *world, uint32_t id);

/// For a body that has left the bounds in this tick. If it is kept, it is put back into them and
/// stopped, and this returns true.
bool rw_stop_at_bounds(rw_world *world, uint32_t slot);

/// Whether the body of this id must not leave the world in this tick.
bool rw_is_kept(const rw_world *world, uint64_t key);

/// The shift that takes a point into the world's bounds.
rw_vector rw_shift_into_bounds(const rw_world *world, rw_vector point);

#endif
