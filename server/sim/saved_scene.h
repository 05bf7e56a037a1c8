/// A world's scene as protobuf. A large shape is encoded once, and copied from then on.
#ifndef SERVER_SIM_SAVED_SCENE_H
#define SERVER_SIM_SAVED_SCENE_H

#include "sim/world.h"

/// Appends the Scene that world_describe gives.
void world_encode_scene(world *source, buffer *out);

/// Takes NULL too.
void shape_cache_free(struct shape_cache *cache);

#endif
