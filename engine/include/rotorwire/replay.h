/// Making a world follow what is known to have happened to it under another version of the
/// simulation, which this one would not compute alike.
#ifndef ROTORWIRE_REPLAY_H
#define ROTORWIRE_REPLAY_H

#include "rotorwire/soft.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Until the world has run `tick` ticks, the bounds stop this rigid or soft body instead of
/// removing it, and this joint does not break. They need not exist yet. That is in neither the
/// world's hash nor its progress.
void rw_world_keep_body(rw_world *world, uint32_t id, uint64_t tick);
void rw_world_keep_joint(rw_world *world, uint32_t id, uint64_t tick);

/// Gives out no id up to these any more.
void rw_world_skip_ids(rw_world *world, uint32_t last_id, uint32_t last_joint_id);

/// Counts a tick in which nothing is simulated, and brings every body to rest.
void rw_world_skip_tick(rw_world *world);

/// Puts a body where it is after a skipped tick, with the velocity and spin that take it there in
/// one. What lies outside the bounds is moved into them.
rw_status rw_world_move_body(rw_world *world, uint32_t id, const float *position,
                             const float *rotor, rw_error *error);

/// The same for a soft body, with n floats for each of its nodes.
rw_status rw_world_move_soft_body(rw_world *world, uint32_t id, const float *positions,
                                  size_t node_count, rw_error *error);

/// Tears `link_count` links as a tick would. `nodes` has two for each.
rw_status rw_world_tear(rw_world *world, uint32_t id, const uint32_t *nodes, size_t link_count,
                        rw_error *error);

#ifdef __cplusplus
}
#endif

#endif
