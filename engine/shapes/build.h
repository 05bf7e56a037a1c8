/// Making a shape's parts, and measuring it.
#ifndef RW_SHAPES_BUILD_H
#define RW_SHAPES_BUILD_H

#include "shapes/shape.h"

#include "core/tables.h"

/// Fills in a zeroed shape from its checked `def`, and a compound's from its `members`.
rw_status rw_build_shape(rw_shape *shape, const rw_tables *tables, rw_error *error);

/// Renews the radii and the extents of a shape that has a `uniform` one.
void rw_measure_from_centre(rw_shape *shape);

#endif
