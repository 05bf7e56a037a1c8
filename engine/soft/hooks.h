/// Where the rest of the engine meets soft bodies. All but rw_is_soft need `world->softs`.
#ifndef RW_SOFT_HOOKS_H
#define RW_SOFT_HOOKS_H

#include "world/world.h"

/// After the rigid narrow phase: wakes what touches across the two kinds, and makes the contacts.
void rw_collide_soft_bodies(rw_world *world);

uint32_t rw_awake_soft_count(const rw_world *world);

/// Whether an awake soft body touches this rigid one in this tick, or hangs on it.
bool rw_touches_soft(const rw_world *world, uint32_t slot);

/// In each substep, once the rigid bodies have accelerated and before they move.
void rw_solve_soft_bodies(rw_world *world);

/// At the end of a tick: tears them, removes those that left the world, and puts them to sleep.
void rw_finish_soft_bodies(rw_world *world);

/// Before and after a change to a rigid body.
void rw_wake_soft_near(rw_world *world, uint32_t slot);

/// After a change to gravity or to a table.
void rw_wake_all_soft(rw_world *world);

/// Lets go of a rigid body that is being removed.
void rw_detach_soft_from(rw_world *world, uint32_t id);

/// If it is true, the next three stand in for the public functions.
bool rw_is_soft(const rw_world *world, uint32_t id);

rw_status rw_remove_soft(rw_world *world, uint32_t id);

rw_status rw_apply_soft_impulse(rw_world *world, uint32_t id, const rw_impulse *impulse,
                                rw_error *error);

rw_status rw_set_soft_layer(rw_world *world, uint32_t id, const char *layer, rw_error *error);

uint64_t rw_hash_soft_bodies(uint64_t hash, const rw_world *world);

void rw_add_soft_totals(const rw_world *world, rw_totals *totals);

uint32_t rw_soft_count(const rw_world *world);

uint32_t rw_soft_node_count(const rw_world *world);

rw_softs *rw_softs_copy(const rw_softs *source);

void rw_softs_free(rw_softs *softs);

#endif
