/// A world to try commands on, which accepts and refuses them as the real one would.
#ifndef SERVER_WORLD_STAND_IN_H
#define SERVER_WORLD_STAND_IN_H

#include "world/world.h"

/// Has the settings, layers, materials and next id of `real`, and those of its bodies that are in
/// `bodies`, which it sorts. With NULL it has everything. The caller ends with world_free, unless
/// this fails.
bool world_stand_in(world *made, const world *real, const uint32_list *bodies, failure *why);

#endif
