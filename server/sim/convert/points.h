/// The shapes that are lists of numbers: hulls, meshes and height fields.
#ifndef SERVER_SIM_CONVERT_POINTS_H
#define SERVER_SIM_CONVERT_POINTS_H

#include "sim/convert/converter.h"

bool read_hull(converter *c, const msg_Hull *hull, rw_shape_def *shape);
bool read_mesh(converter *c, const msg_Mesh *mesh, rw_shape_def *shape);
bool read_height_field(converter *c, const msg_HeightField *field, rw_shape_def *shape);

msg_Hull write_hull(converter *c, const rw_shape_def *shape);
msg_Mesh write_mesh(converter *c, const rw_shape_def *shape);
msg_HeightField write_height_field(converter *c, const rw_shape_def *shape);

#endif
