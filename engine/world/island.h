/// Waking bodies, and changing their level. Dynamic bodies that touch or are joined form an island,
/// which wakes and sleeps as a whole.
#ifndef RW_WORLD_ISLAND_H
#define RW_WORLD_ISLAND_H

#include "world/pair.h"

/// Wakes a dynamic body's island, and starts its rest anew. Leaves other kinds of body alone.
void rw_wake(rw_world *world, uint32_t slot);

/// Lists one body as awake, or does not. The caller sees to its island.
void rw_set_awake(rw_world *world, uint32_t slot, bool awake);

/// Brings a body's pairs in line with which bodies are awake.
void rw_sync_pairs(rw_world *world, uint32_t slot);

/// Visits the dynamic bodies that share a contact or a joint with this one.
void rw_visit_neighbours(rw_world *world, uint32_t slot, void (*visit)(rw_world *, uint32_t));

/// Moves one body with its contacts and joints. The caller sees to its island.
void rw_set_level(rw_world *world, uint32_t slot, uint32_t level, bool late);

/// The same for a body in mid-motion, which keeps its energy.
void rw_change_level(rw_world *world, uint32_t slot, uint32_t level, bool late);

/// Destroys those of a body's pairs that may no longer be, and wakes what they held.
void rw_drop_ignored_pairs(rw_world *world, uint32_t slot);

#endif
