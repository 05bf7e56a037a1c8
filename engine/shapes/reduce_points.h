/// Choosing the few points that stand for a whole flat area.
#ifndef RW_SHAPES_REDUCE_POINTS_H
#define RW_SHAPES_REDUCE_POINTS_H

#include "algebra/vector.h"

/// Chooses `first`, then points that hold the area on both sides in every direction, then those
/// farthest from the rest. Writes at most `wanted` indices, and returns how many. There are at
/// most RW_MAX_HULL_VERTICES points, and `normal` is at right angles to their area.
int rw_reduce_points(const rw_vector *points, int count, rw_vector normal, int first, int wanted,
                     int *chosen);

#endif
