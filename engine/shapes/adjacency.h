/// How the simplices of a mesh meet.
#ifndef RW_SHAPES_ADJACENCY_H
#define RW_SHAPES_ADJACENCY_H

#include "shapes/mesh.h"

/// Gives a mesh its stars, and its simplices all but their planes.
void rw_find_adjacency(rw_mesh *mesh);

#endif
