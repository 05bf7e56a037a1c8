/// The two highest grades, met only through their duals: a normal, and a volume.
#ifndef RW_ALGEBRA_DUAL_H
#define RW_ALGEBRA_DUAL_H

#include "algebra/vector.h"

/// (e_1 ^ ... ^ e_(n-1)) I, the outer product of n - 1 edges times the pseudoscalar. It is at right
/// angles to them, and as long as the volume that they span.
rw_vector rw_dual_of_wedge(const rw_vector *edges);

/// The coefficient of the pseudoscalar in the outer product of n edges: their signed volume.
double rw_signed_volume(const rw_vector *edges);

#endif
