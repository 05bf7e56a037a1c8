/// A world to try commands on, which accepts and refuses them as the real one would.
#ifndef SERVER_WORLD_STAND_IN_H
#define SERVER_WORLD_STAND_IN_H

#include "world/world.h"

/// The ids of what some commands name. They may repeat, and need not exist.
typedef struct cast {
    uint32_list bodies, joints;
} cast;

/// Adds a joint, with the bodies that it needs.
void cast_joint(cast *named, const world *real, uint32_t id, arena *memory);

/// Has the settings, layers, materials and next ids of `real`, and those of its bodies and joints
/// that are `named`, which it sorts. With NULL it has everything. The caller ends with world_free,
/// unless this fails.
bool world_stand_in(world *made, const world *real, const cast *named, failure *why);

#endif
