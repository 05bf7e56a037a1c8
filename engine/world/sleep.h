/// Waking and falling asleep. Dynamic bodies that touch or are joined form an island, and do both
/// together.
#ifndef RW_WORLD_SLEEP_H
#define RW_WORLD_SLEEP_H

#include "world/world.h"

/// Wakes a dynamic body's island, and starts its rest anew. Leaves other kinds of body alone.
void rw_wake(rw_world *world, uint32_t slot);

/// Wakes a body and what touches it, and has its pairs looked at again.
void rw_disturb(rw_world *world, uint32_t slot);

/// Lists one body as awake, or does not. The caller sees to its island.
void rw_set_awake(rw_world *world, uint32_t slot, bool awake);

/// Puts to sleep the islands in which every body has rested long enough.
void rw_sleep_rested_islands(rw_world *world);

#endif
