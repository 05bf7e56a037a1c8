/// The nearest points of two features, each the convex hull of its corners.
#ifndef RW_SOFT_DISTANCE_H
#define RW_SOFT_DISTANCE_H

#include "soft/elements.h"

typedef struct rw_point_set {
    int count;
    rw_vector corners[RW_FEATURE_NODES];
} rw_point_set;

typedef struct rw_nearest {
    float distance;
    rw_vector normal;                   ///< from the second to the first
    float weights[2][RW_FEATURE_NODES]; ///< of the corners of each
} rw_nearest;

/// From a guess at the normal. False if they cross. Past `limit` the search may stop early: the
/// distance is then a lower bound, which the normal shows, and the weights mean nothing.
bool rw_find_nearest(const rw_point_set *a, const rw_point_set *b, rw_vector guess, float limit,
                     rw_nearest *nearest);

#endif
