/// What the step asks about rw_world_keep_body and rw_world_keep_joint.
#ifndef RW_WORLD_REPLAY_H
#define RW_WORLD_REPLAY_H

#include "world/world.h"

/// Whether the joint must not break in this tick.
bool rw_is_joint_kept(const rw_world *world, uint32_t id);

/// For a body that has left the bounds in this tick. If it is kept, it is put back into them and
/// stopped, and this returns true.
bool rw_stop_at_bounds(rw_world *world, uint32_t slot);
bool rw_stop_soft_at_bounds(rw_world *world, uint32_t id);

#endif
