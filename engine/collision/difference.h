/// The Minkowski difference of a pair's cores: all b - a. It holds the origin if they overlap.
#ifndef RW_COLLISION_DIFFERENCE_H
#define RW_COLLISION_DIFFERENCE_H

#include "collision/convex_pair.h"
#include "collision/distance.h"
#include "shapes/precise.h"

typedef struct rw_difference {
    const rw_convex_pair *pair;
    rw_precise origin; ///< of b
} rw_difference;

typedef struct rw_extreme {
    rw_precise point; ///< b - a
    rw_vector on_a;
} rw_extreme;

/// Some extreme points, and the weights of the point between them that is nearest to the origin.
typedef struct rw_corral {
    int count;
    rw_extreme corners[RW_DIM + 1];
    double weights[RW_DIM + 1];
} rw_corral;

/// The point that is lowest along a direction of about length 1.
RW_INLINE rw_extreme rw_lowest(const rw_difference *difference, rw_precise direction)
{
    const rw_convex_pair *pair = difference->pair;
    rw_vector up = rw_rounded(direction), on_a = rw_support(pair->a, up);
    rw_vector on_b = rw_support(pair->b, rw_negate(rw_unrotate(&pair->pose.frame, up)));
    rw_precise point = rw_precise_sub(difference->origin, rw_widened(on_a));
    RW_EACH_AXIS (j)
        point = rw_precise_add(point, rw_widened(pair->pose.frame.axes[j]), on_b.c[j]);
    return (rw_extreme){point, on_a};
}

/// The distance between the cores, by Gilbert, Johnson and Keerthi's method, from a guess at the
/// normal. Returns false if they touch or overlap: the corral then holds the origin.
bool rw_find_distance(const rw_difference *difference, rw_vector guess, float limit,
                      rw_corral *corral, rw_gap *gap);

/// The depth of cores that overlap, by van den Bergen's expanding polytope.
rw_gap rw_find_depth(const rw_difference *difference, const rw_corral *corral);

/// One of those two, between the surfaces and in a's frame. Neither piece is a half-space.
rw_gap rw_pair_gap(const rw_convex_pair *pair, rw_vector guess, float limit);

#endif
