/// A slow geometric algebra of general multivectors, in doubles, to hold the engine's against.
#ifndef TESTS_MULTIVECTOR_H
#define TESTS_MULTIVECTOR_H

#include "rotorwire/limits.h"

/// A coefficient for each blade, by the bit mask of its axes.
typedef struct multivector {
    double c[1 << RW_MAX_DIMENSION];
} multivector;

/// Takes the coefficients of the blades of these grades (a bit each), by ascending mask.
multivector mv_from(int dimension, unsigned grades, const float *values);

/// The part of these grades, a bit each.
multivector mv_grades(multivector a, unsigned grades);

/// a + b s
multivector mv_add(multivector a, multivector b, double s);

multivector mv_scale(multivector a, double s);

multivector mv_mul(multivector a, multivector b);

multivector mv_reverse(multivector a);

/// R x ~R
multivector mv_sandwich(multivector r, multivector x);

multivector mv_exp(multivector a);

double mv_distance(multivector a, multivector b);

#endif
