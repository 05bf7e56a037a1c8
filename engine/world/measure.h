/// Sums and counts over a world.
#ifndef RW_WORLD_MEASURE_H
#define RW_WORLD_MEASURE_H

#include "world/world.h"

void rw_add_point_mass(const rw_world *world, rw_totals *totals, double mass, float gravity_scale,
                       rw_vector position, rw_vector velocity);

#endif
