/// Creating and destroying a world, and its settings.
#ifndef RW_API_WORLD_H
#define RW_API_WORLD_H

#include "world/world.h"

/// Frees what a snapshot has a copy of: all but the shapes, the threads and the scratch.
void rw_free_contents(rw_world *world);

#endif
