/// Boxes along the world's axes.
#ifndef RW_ALGEBRA_BOUNDS_H
#define RW_ALGEBRA_BOUNDS_H

#include "algebra/vector.h"

typedef struct rw_bounds {
    rw_vector low, high;
} rw_bounds;

/// They overlap nothing, and add nothing to a union.
RW_INLINE rw_bounds rw_no_bounds(void)
{
    return (rw_bounds){rw_uniform(INFINITY), rw_uniform(-INFINITY)};
}

RW_INLINE rw_bounds rw_bounds_around(rw_vector centre, rw_vector half_extents)
{
    return (rw_bounds){rw_sub(centre, half_extents), rw_add(centre, half_extents)};
}

RW_INLINE rw_bounds rw_bounds_union(rw_bounds a, rw_bounds b)
{
    RW_EACH_AXIS (i) {
        a.low.c[i] = rw_min(a.low.c[i], b.low.c[i]);
        a.high.c[i] = rw_max(a.high.c[i], b.high.c[i]);
    }
    return a;
}

RW_INLINE rw_bounds rw_bounds_widen(rw_bounds a, float margin)
{
    return (rw_bounds){rw_sub(a.low, rw_uniform(margin)), rw_add(a.high, rw_uniform(margin))};
}

/// All that a box covers while it moves by `shift`.
RW_INLINE rw_bounds rw_bounds_sweep(rw_bounds a, rw_vector shift)
{
    return rw_bounds_union(a, (rw_bounds){rw_add(a.low, shift), rw_add(a.high, shift)});
}

RW_INLINE bool rw_bounds_overlap(const rw_bounds *a, const rw_bounds *b)
{
    bool overlap = true;
    RW_EACH_AXIS (i)
        overlap &= (a->low.c[i] <= b->high.c[i]) & (b->low.c[i] <= a->high.c[i]);
    return overlap;
}

RW_INLINE bool rw_bounds_contain(const rw_bounds *outer, const rw_bounds *inner)
{
    bool inside = true;
    RW_EACH_AXIS (i)
        inside &= (outer->low.c[i] <= inner->low.c[i]) & (inner->high.c[i] <= outer->high.c[i]);
    return inside;
}

/// How far `inner` is from the nearest side of `outer`. It is negative if it sticks out.
RW_INLINE float rw_bounds_clearance(const rw_bounds *outer, const rw_bounds *inner)
{
    float least = INFINITY;
    RW_EACH_AXIS (i)
        least = rw_min(
            least, rw_min(inner->low.c[i] - outer->low.c[i], outer->high.c[i] - inner->high.c[i]));
    return least;
}

#endif
