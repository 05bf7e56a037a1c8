/// Collision layers, and what a change to them does to a running world.
#ifndef RW_WORLD_LAYERS_H
#define RW_WORLD_LAYERS_H

#include "world/world.h"

/// Destroys those of a body's pairs that may no longer be, and wakes what they held.
void rw_drop_ignored_pairs(rw_world *world, uint32_t slot);

#endif
