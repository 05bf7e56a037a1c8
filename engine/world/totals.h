/// Summing the energy and the momentum of a world.
#ifndef RW_WORLD_TOTALS_H
#define RW_WORLD_TOTALS_H

#include "world/world.h"

static inline void rw_add_point_mass(const rw_world *world, rw_totals *totals, double mass,
                                     float gravity_scale, rw_vector position, rw_vector velocity)
{
    const float *x = position.c, *v = velocity.c;
    for (int i = 0; i < RW_DIM; i++) {
        totals->kinetic_energy += 0.5 * mass * v[i] * v[i];
        totals->potential_energy -= mass * gravity_scale * world->def.gravity[i] * x[i];
        totals->momentum[i] += mass * v[i];
    }
    for (int p = 0; p < RW_PLANES; p++) {
        int i = rw_low_axis(p), j = rw_high_axis(p);
        totals->angular_momentum[p] += mass * ((double)x[i] * v[j] - (double)x[j] * v[i]);
    }
}

#endif
