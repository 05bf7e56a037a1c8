/// A centre of mass and an inertia that are given, in place of those of a uniform solid.
#ifndef RW_SHAPES_DISTRIBUTION_H
#define RW_SHAPES_DISTRIBUTION_H

#include "shapes/shape.h"

/// Checks the definition, and applies it to a copy of `shape->uniform`, for a body of this mass.
/// The copy gets a hash of its own and, unless it is refused, owns its distribution's inertia.
rw_status rw_distribute_mass(rw_shape *shape, const rw_mass_def *def, float mass, rw_error *error);

#endif
