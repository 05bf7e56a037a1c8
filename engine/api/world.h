/// Creating and destroying a world, and its settings.
#ifndef RW_API_WORLD_H
#define RW_API_WORLD_H

#include "world/world.h"

/// Frees what a mark has a whole copy of. That leaves the slots of the bodies and the colliders,
/// the static tree, the shapes, the threads and the scratch.
void rw_free_contents(rw_world *world);

#endif
