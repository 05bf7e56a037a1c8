/// The nearest points of two features, each the convex hull of its corners.
#ifndef RW_SOFT_SIMPLICES_H
#define RW_SOFT_SIMPLICES_H

#include "soft/surface.h"

typedef struct rw_simplex {
    int count;
    rw_vector corners[RW_FEATURE_NODES];
} rw_simplex;

typedef struct rw_nearest {
    float distance;
    rw_vector normal;                   ///< from the second to the first
    float weights[2][RW_FEATURE_NODES]; ///< of the corners of each
} rw_nearest;

/// From a guess at the normal. False if they cross. Past `limit` the search may stop early: the
/// distance is then a lower bound, which the normal shows, and the weights mean nothing.
bool rw_find_nearest(const rw_simplex *a, const rw_simplex *b, rw_vector guess, float limit,
                     rw_nearest *nearest);

#endif
