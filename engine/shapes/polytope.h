/// The vertices of the regular polytopes.
#ifndef RW_SHAPES_POLYTOPE_H
#define RW_SHAPES_POLYTOPE_H

#include "algebra/vector.h"

#include "core/memory.h"
#include "rotorwire/error.h"

typedef RW_ARRAY(rw_vector) rw_points;

/// Finds a polytope of this dimension by any of its names. `*canonical` lasts for ever.
rw_status rw_find_polytope(const char *name, const char **canonical, rw_error *error);

/// Takes a canonical name but "cube". The caller frees the items.
rw_points rw_polytope_vertices(const char *canonical, float edge);

#endif
