/// Grade 1.
#ifndef RW_ALGEBRA_VECTOR_H
#define RW_ALGEBRA_VECTOR_H

#include "algebra/real.h"

typedef struct rw_vector {
    rw_real c[RW_DIM];
} rw_vector;

RW_INLINE rw_vector rw_axis(int axis)
{
    rw_vector unit;
    RW_EACH_AXIS (i)
        unit.c[i] = rw_splat(i == axis ? 1.0f : 0.0f);
    return unit;
}

RW_INLINE rw_vector rw_add(rw_vector a, rw_vector b)
{
    RW_EACH_AXIS (i)
        a.c[i] += b.c[i];
    return a;
}

RW_INLINE rw_vector rw_sub(rw_vector a, rw_vector b)
{
    RW_EACH_AXIS (i)
        a.c[i] -= b.c[i];
    return a;
}

RW_INLINE rw_vector rw_negate(rw_vector a)
{
    RW_EACH_AXIS (i)
        a.c[i] = -a.c[i];
    return a;
}

RW_INLINE rw_vector rw_scale(rw_vector a, rw_real s)
{
    RW_EACH_AXIS (i)
        a.c[i] *= s;
    return a;
}

/// a + b s
RW_INLINE rw_vector rw_add_scaled(rw_vector a, rw_vector b, rw_real s)
{
    return rw_add(a, rw_scale(b, s));
}

/// Scales each axis by a factor of its own.
RW_INLINE rw_vector rw_stretch(rw_vector a, rw_vector factors)
{
    RW_EACH_AXIS (i)
        a.c[i] *= factors.c[i];
    return a;
}

/// The inner product.
RW_INLINE rw_real rw_dot(rw_vector a, rw_vector b)
{
    rw_real sum = a.c[0] * b.c[0];
    RW_EACH (i, RW_DIM - 1)
        sum += a.c[i + 1] * b.c[i + 1];
    return sum;
}

RW_INLINE rw_real rw_length(rw_vector a)
{
    return rw_sqrt(rw_dot(a, a));
}

/// The part of `a` at right angles to a unit vector.
RW_INLINE rw_vector rw_reject(rw_vector a, rw_vector unit)
{
    return rw_sub(a, rw_scale(unit, rw_dot(a, unit)));
}

RW_INLINE rw_vector rw_select_vector(rw_mask condition, rw_vector yes, rw_vector no)
{
    RW_EACH_AXIS (i)
        yes.c[i] = rw_select(condition, yes.c[i], no.c[i]);
    return yes;
}

#ifndef RW_LANES

RW_INLINE rw_vector rw_uniform(float value)
{
    rw_vector a;
    RW_EACH_AXIS (i)
        a.c[i] = value;
    return a;
}

/// What is too short to have a direction points up.
RW_INLINE rw_vector rw_normalize(rw_vector a)
{
    float length = rw_length(a);
    return length > 1e-18f ? rw_scale(a, 1 / length) : rw_axis(1);
}

RW_INLINE rw_vector rw_vector_from(const float *values)
{
    rw_vector a;
    RW_EACH_AXIS (i)
        a.c[i] = values[i];
    return a;
}

/// Writes no negative zero.
RW_INLINE void rw_vector_write(rw_vector a, float *values)
{
    RW_EACH_AXIS (i)
        values[i] = a.c[i] + 0.0f;
}

#endif

#endif
