/// A world as a whole, with its layers and materials.
#ifndef SERVER_SIM_CONVERT_SCENE_H
#define SERVER_SIM_CONVERT_SCENE_H

#include "sim/convert/converter.h"

/// Reads what a world is created with, in the converter's dimension.
bool read_settings(converter *c, const msg_Scene *scene, rw_world_def *def);

/// Describes the world as it is now.
msg_Scene write_scene(converter *c, const rw_world *world);

rw_material read_material(const msg_Material *message);
msg_Material write_material(rw_material material);

rw_material_pair read_material_pair(const msg_MaterialPair *message);
msg_MaterialPair write_material_pair(rw_material_pair pair);

#endif
