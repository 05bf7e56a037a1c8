/// Adding up volumes and their moments.
#ifndef RW_SHAPES_MASS_H
#define RW_SHAPES_MASS_H

#include "shapes/dvec.h"
#include "shapes/shape.h"

/// The integrals of 1, x and x x^T over a solid, with x counted from `origin`, a spot near it.
typedef struct rw_mass {
    rw_dvec origin;
    double volume;
    rw_dvec first;
    rw_dvec second[RW_DIM];
} rw_mass;

/// Adds the simplex that has a corner at the mass's origin, and these n others.
void rw_mass_add_cone(rw_mass *mass, const rw_vector *corners);

void rw_mass_add_shape(rw_mass *mass, const rw_shape *shape, const rw_pose *pose);

/// Diagonalises a symmetric matrix. Returns whether that took a turn.
bool rw_find_principal_axes(rw_dvec *matrix, rw_frame *frame);

/// Sets a shape's volume, centre, principal axes and moments.
void rw_shape_set_mass(rw_shape *shape, const rw_mass *mass);

/// Sets the moments from the mean square of each coordinate along the principal axes.
void rw_shape_set_variances(rw_shape *shape, rw_vector variances);

#endif
