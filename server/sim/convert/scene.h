/// A world as a whole.
#ifndef SERVER_SIM_CONVERT_SCENE_H
#define SERVER_SIM_CONVERT_SCENE_H

#include "sim/convert/converter.h"

/// Reads what a world is created with, in the converter's dimension.
bool read_settings(converter *c, const msg_Scene *scene, rw_world_def *def);

/// Describes the world as it is now.
msg_Scene write_scene(converter *c, const rw_world *world);

#endif
