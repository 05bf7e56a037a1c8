/// Vectors of doubles, for the geometry that floats would spoil.
#ifndef RW_SHAPES_PRECISE_H
#define RW_SHAPES_PRECISE_H

#include "algebra/vector.h"

typedef struct rw_precise {
    double c[RW_DIM];
} rw_precise;

RW_INLINE rw_precise rw_widened(rw_vector v)
{
    rw_precise wide;
    RW_EACH_AXIS (i)
        wide.c[i] = v.c[i];
    return wide;
}

RW_INLINE rw_vector rw_rounded(rw_precise wide)
{
    rw_vector v;
    RW_EACH_AXIS (i)
        v.c[i] = (float)wide.c[i];
    return v;
}

/// a + b s
RW_INLINE rw_precise rw_precise_add(rw_precise a, rw_precise b, double s)
{
    RW_EACH_AXIS (i)
        a.c[i] += b.c[i] * s;
    return a;
}

RW_INLINE rw_precise rw_precise_sub(rw_precise a, rw_precise b)
{
    return rw_precise_add(a, b, -1);
}

RW_INLINE rw_precise rw_precise_scale(rw_precise a, double s)
{
    RW_EACH_AXIS (i)
        a.c[i] *= s;
    return a;
}

RW_INLINE double rw_precise_dot(rw_precise a, rw_precise b)
{
    double sum = a.c[0] * b.c[0];
    RW_EACH (i, RW_DIM - 1)
        sum += a.c[i + 1] * b.c[i + 1];
    return sum;
}

RW_INLINE double rw_precise_length(rw_precise a)
{
    return sqrt(rw_precise_dot(a, a));
}

/// Independent edges and their reciprocal frame: duals[j] . edges[k] is 1 for j = k, and else 0.
/// So a dual is the gradient of a barycentric coordinate. One with a count of 0 is empty.
typedef struct rw_span {
    int count;
    rw_precise edges[RW_DIM], duals[RW_DIM];
    rw_precise basis[RW_DIM]; ///< orthonormal, since the edges may be nearly parallel
} rw_span;

/// The part of a vector at right angles to the span.
RW_INLINE rw_precise rw_span_reject(const rw_span *span, rw_precise v)
{
    for (int k = 0; k < span->count; k++)
        v = rw_precise_add(v, span->basis[k], -rw_precise_dot(v, span->basis[k]));
    return v;
}

/// Returns false, and changes nothing, if the edge lies in the span but for rounding.
bool rw_span_add(rw_span *span, rw_precise edge);

/// The gradient of the barycentric coordinate of a corner: 0 is where the edges start.
rw_precise rw_span_gradient(const rw_span *span, int corner);

/// A unit vector at right angles to a span of fewer than n edges.
rw_precise rw_span_normal(const rw_span *span);

#endif
