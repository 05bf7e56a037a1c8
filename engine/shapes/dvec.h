/// Vectors of doubles, for the geometry that floats would spoil.
#ifndef RW_SHAPES_DVEC_H
#define RW_SHAPES_DVEC_H

#include "algebra/vector.h"

typedef struct rw_dvec {
    double c[RW_DIM];
} rw_dvec;

RW_INLINE rw_dvec rw_to_dvec(rw_vector v)
{
    rw_dvec wide;
    RW_EACH_AXIS (i)
        wide.c[i] = v.c[i];
    return wide;
}

RW_INLINE rw_vector rw_from_dvec(rw_dvec wide)
{
    rw_vector v;
    RW_EACH_AXIS (i)
        v.c[i] = (float)wide.c[i];
    return v;
}

/// a + b s
RW_INLINE rw_dvec rw_dvec_add_scaled(rw_dvec a, rw_dvec b, double s)
{
    RW_EACH_AXIS (i)
        a.c[i] += b.c[i] * s;
    return a;
}

RW_INLINE rw_dvec rw_dvec_sub(rw_dvec a, rw_dvec b)
{
    return rw_dvec_add_scaled(a, b, -1);
}

RW_INLINE rw_dvec rw_dvec_scale(rw_dvec a, double s)
{
    RW_EACH_AXIS (i)
        a.c[i] *= s;
    return a;
}

RW_INLINE double rw_dvec_dot(rw_dvec a, rw_dvec b)
{
    double sum = a.c[0] * b.c[0];
    RW_EACH (i, RW_DIM - 1)
        sum += a.c[i + 1] * b.c[i + 1];
    return sum;
}

RW_INLINE double rw_dvec_length(rw_dvec a)
{
    return sqrt(rw_dvec_dot(a, a));
}

/// Independent edges and their reciprocal frame: duals[j] . edges[k] is 1 for j = k, and else 0.
/// So a dual is the gradient of a barycentric coordinate. One with a count of 0 is empty.
typedef struct rw_span {
    int count;
    rw_dvec edges[RW_DIM], duals[RW_DIM];
    rw_dvec basis[RW_DIM]; ///< orthonormal, since the edges may be nearly parallel
} rw_span;

/// The part of a vector at right angles to the span.
RW_INLINE rw_dvec rw_span_reject(const rw_span *span, rw_dvec v)
{
    for (int k = 0; k < span->count; k++)
        v = rw_dvec_add_scaled(v, span->basis[k], -rw_dvec_dot(v, span->basis[k]));
    return v;
}

/// Returns false, and changes nothing, if the edge lies in the span but for rounding.
bool rw_span_add(rw_span *span, rw_dvec edge);

/// The gradient of the barycentric coordinate of a corner: 0 is where the edges start.
rw_dvec rw_span_gradient(const rw_span *span, int corner);

/// A unit vector at right angles to a span of fewer than n edges.
rw_dvec rw_span_normal(const rw_span *span);

#endif
