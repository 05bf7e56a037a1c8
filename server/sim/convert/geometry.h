/// The vertices, facets and edges that clients draw hulls and polytopes by.
#ifndef SERVER_SIM_CONVERT_GEOMETRY_H
#define SERVER_SIM_CONVERT_GEOMETRY_H

#include "sim/convert/converter.h"

/// Gives a message, whose bodies are written, a geometry for each distinct shape among them.
void write_welcome_geometries(converter *c, const rw_world *world, msg_Welcome *welcome);

/// The same for the added and changed bodies that the world still has.
void write_changed_geometries(converter *c, const rw_world *world, msg_Changes *changes);

#endif
