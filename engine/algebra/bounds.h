/// Boxes along the world's axes.
#ifndef RW_ALGEBRA_BOUNDS_H
#define RW_ALGEBRA_BOUNDS_H

#include "algebra/four.h"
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

/// A bit for each of four axes from `first` on which `a` does not lie above `b`. Past the last axis
/// the bits mean nothing.
RW_INLINE uint32_t rw_axes_not_above(const rw_bounds *a, const rw_bounds *b, int first)
{
    enum {
        LACKING = RW_DIM < 4 ? 4 - RW_DIM : 0 // which are taken from the other corner
    };
    rw_four low = *(const rw_quad *)((const float *)a + first);
    rw_four high = *(const rw_quad *)((const float *)b + RW_DIM + first - LACKING);
    return rw_four_bits(
        low <= __builtin_shufflevector(high, high, LACKING, LACKING + 1, LACKING + 2, LACKING + 3));
}

RW_INLINE bool rw_bounds_overlap(const rw_bounds *a, const rw_bounds *b)
{
    const uint32_t all = RW_DIM < 4 ? (1U << RW_DIM) - 1 : 15;
    uint32_t axes = rw_axes_not_above(a, b, 0) & rw_axes_not_above(b, a, 0);
    if (RW_DIM > 4)
        axes &= rw_axes_not_above(a, b, RW_DIM - 4) & rw_axes_not_above(b, a, RW_DIM - 4);
    return (axes & all) == all;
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
