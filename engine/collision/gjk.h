/// GJK and EPA. They work on the Minkowski difference of a pair's cores, which is all b - a. It
/// holds the origin if they overlap.
#ifndef RW_COLLISION_GJK_H
#define RW_COLLISION_GJK_H

#include "collision/convex_pair.h"
#include "shapes/dvec.h"

typedef struct rw_difference {
    const rw_convex_pair *pair;
    rw_dvec origin; ///< of b
} rw_difference;

typedef struct rw_support_point {
    rw_dvec point; ///< b - a
    rw_vector on_a;
} rw_support_point;

/// Some support points, and the weights of the point between them that is nearest to the origin.
typedef struct rw_gjk_simplex {
    int count;
    rw_support_point corners[RW_DIM + 1];
    double weights[RW_DIM + 1];
} rw_gjk_simplex;

/// The point that is lowest along a direction of about length 1.
RW_INLINE rw_support_point rw_lowest_support(const rw_difference *difference, rw_dvec direction)
{
    const rw_convex_pair *pair = difference->pair;
    rw_vector up = rw_from_dvec(direction), on_a = rw_support(pair->a, up);
    rw_vector on_b = rw_support(pair->b, rw_negate(rw_unrotate(&pair->pose.frame, up)));
    rw_dvec point = rw_dvec_sub(difference->origin, rw_to_dvec(on_a));
    RW_EACH_AXIS (j)
        point = rw_dvec_add_scaled(point, rw_to_dvec(pair->pose.frame.axes[j]), on_b.c[j]);
    return (rw_support_point){point, on_a};
}

/// The distance between the cores, by Gilbert, Johnson and Keerthi's method, from a guess at the
/// normal. Returns false if they touch or overlap: the simplex then holds the origin.
bool rw_gjk(const rw_difference *difference, rw_vector guess, float limit, rw_gjk_simplex *simplex,
            rw_gap *gap);

/// The depth of cores that overlap, by van den Bergen's expanding polytope.
rw_gap rw_epa(const rw_difference *difference, const rw_gjk_simplex *simplex);

#endif
