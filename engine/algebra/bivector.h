/// Grade 2: spin, torque and angular momentum.
#ifndef RW_ALGEBRA_BIVECTOR_H
#define RW_ALGEBRA_BIVECTOR_H

#include "algebra/vector.h"

/// A positive value in the plane of axes i < j turns axis i toward axis j.
typedef struct rw_bivector {
    rw_real c[RW_PLANES];
} rw_bivector;

RW_INLINE rw_bivector rw_bivector_add(rw_bivector a, rw_bivector b)
{
    RW_EACH_PLANE (p)
        a.c[p] += b.c[p];
    return a;
}

RW_INLINE rw_bivector rw_bivector_sub(rw_bivector a, rw_bivector b)
{
    RW_EACH_PLANE (p)
        a.c[p] -= b.c[p];
    return a;
}

RW_INLINE rw_bivector rw_bivector_scale(rw_bivector a, rw_real s)
{
    RW_EACH_PLANE (p)
        a.c[p] *= s;
    return a;
}

/// Scales each plane by a factor of its own.
RW_INLINE rw_bivector rw_bivector_stretch(rw_bivector a, rw_bivector factors)
{
    RW_EACH_PLANE (p)
        a.c[p] *= factors.c[p];
    return a;
}

/// The scalar product <A ~B>, which is positive for A = B.
RW_INLINE rw_real rw_bivector_dot(rw_bivector a, rw_bivector b)
{
    rw_real sum = a.c[0] * b.c[0];
    RW_EACH (p, RW_PLANES - 1)
        sum += a.c[p + 1] * b.c[p + 1];
    return sum;
}

RW_INLINE rw_real rw_bivector_length(rw_bivector a)
{
    return RW_PLANES == 1 ? rw_abs(a.c[0]) + 0.0f : rw_sqrt(rw_bivector_dot(a, a));
}

/// The outer product. A force F at r has the torque r ^ F.
RW_INLINE rw_bivector rw_wedge(rw_vector a, rw_vector b)
{
    rw_bivector product;
    RW_EACH_PLANE (p) {
        int i = rw_low_axis(p), j = rw_high_axis(p);
        product.c[p] = a.c[i] * b.c[j] - a.c[j] * b.c[i];
    }
    return product;
}

/// The coefficient of e_i ^ e_j, for two different axes in either order.
RW_INLINE rw_real rw_bivector_at(const rw_bivector *b, int i, int j)
{
    return i < j ? b->c[rw_plane_of(i, j)] : -b->c[rw_plane_of(i, j)];
}

/// The inner product. A point at r of a body with spin B has the velocity r . B.
RW_INLINE rw_vector rw_contract(rw_vector r, rw_bivector b)
{
    rw_vector product;
    RW_EACH_AXIS (j) {
        int first = j == 0;
        product.c[j] = r.c[first] * rw_bivector_at(&b, first, j);
        RW_EACH_AXIS (i)
            if (i != j && i != first)
                product.c[j] += r.c[i] * rw_bivector_at(&b, i, j);
    }
    return product;
}

/// The part of a bivector that leaves a unit vector where it is.
RW_INLINE rw_bivector rw_bivector_reject(rw_bivector b, rw_vector unit)
{
    return rw_bivector_sub(b, rw_wedge(unit, rw_contract(unit, b)));
}

RW_INLINE rw_bivector rw_select_bivector(rw_mask condition, rw_bivector yes, rw_bivector no)
{
    RW_EACH_PLANE (p)
        yes.c[p] = rw_select(condition, yes.c[p], no.c[p]);
    return yes;
}

#ifndef RW_LANES

RW_INLINE rw_bivector rw_bivector_from(const float *values)
{
    rw_bivector b;
    RW_EACH_PLANE (p)
        b.c[p] = values[p];
    return b;
}

/// Writes no negative zero.
RW_INLINE void rw_bivector_write(rw_bivector b, float *values)
{
    RW_EACH_PLANE (p)
        values[p] = b.c[p] + 0.0f;
}

#endif

#endif
