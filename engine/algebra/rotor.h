/// The even grades: orientations and turns. A rotor R takes x to R x ~R.
#ifndef RW_ALGEBRA_ROTOR_H
#define RW_ALGEBRA_ROTOR_H

#include "algebra/frame.h"
#include "algebra/phase.h"

/// The even blades by ascending bit mask: 1, e12, e13, e23, e14, e24, e34, e1234, ...
typedef struct rw_rotor {
    rw_real c[RW_EVEN_BLADES];
} rw_rotor;

#define RW_NO_TURN ((rw_rotor){{1}})

/// The lowest axis of an even blade follows from the others, so the index leaves it out.
RW_INLINE int rw_blade_of_plane(int plane)
{
    return (1 << rw_low_axis(plane) | 1 << rw_high_axis(plane)) >> 1;
}

RW_INLINE rw_rotor rw_rotor_scale(rw_rotor r, rw_real s)
{
    RW_EACH (i, RW_EVEN_BLADES)
        r.c[i] *= s;
    return r;
}

RW_INLINE rw_real rw_rotor_dot(rw_rotor a, rw_rotor b)
{
    rw_real sum = rw_splat(0);
    RW_EACH (i, RW_EVEN_BLADES)
        sum += a.c[i] * b.c[i];
    return sum;
}

RW_INLINE rw_rotor rw_scalar_plus(rw_real scalar, rw_bivector b)
{
    rw_rotor sum = {{scalar}};
    RW_EACH_PLANE (p)
        sum.c[rw_blade_of_plane(p)] = b.c[p];
    return sum;
}

RW_INLINE rw_rotor rw_select_rotor(rw_mask condition, rw_rotor yes, rw_rotor no)
{
    RW_EACH (i, RW_EVEN_BLADES)
        yes.c[i] = rw_select(condition, yes.c[i], no.c[i]);
    return yes;
}

// The build writes out these four, with tools/products.py.

/// The geometric product: the turn b, and then the turn a.
rw_rotor rw_rotor_mul(rw_rotor a, rw_rotor b);

/// The geometric product.
rw_rotor rw_bivector_mul(rw_bivector a, rw_rotor b);

/// ~R, the opposite turn.
rw_rotor rw_rotor_reverse(rw_rotor r);

rw_frame rw_rotor_frame(rw_rotor r);

/// Right for every bivector, also one that spans several planes.
rw_rotor rw_bivector_exp(rw_bivector b);

/// exp(-angles / 2), the turn by a bivector of angles.
rw_rotor rw_rotor_of_angles(rw_bivector angles);

/// Removes the error that rounding leaves in R ~R, in every grade.
rw_rotor rw_rotor_renormalize(rw_rotor r);

#ifndef RW_LANES

/// Writes no negative zero.
RW_INLINE void rw_rotor_write(const rw_rotor *r, float *values)
{
    RW_EACH (i, RW_EVEN_BLADES)
        values[i] = r->c[i] + 0.0f;
}

/// The geometric product. For unit vectors it turns b toward a, by twice their angle.
rw_rotor rw_vector_mul(rw_vector a, rw_vector b);

/// Of the two rotors whose frame is nearest to this right-handed one, that on the side of `near`.
rw_rotor rw_rotor_of_frame(rw_frame frame, rw_rotor near);

/// Makes a true rotor of what is within 2% of one, and returns false for anything else.
/// What is a rotor but for rounding keeps its bits.
bool rw_rotor_repair(rw_rotor *r);

/// The rotor that turns by twice this phase in one of the coordinate planes.
rw_rotor rw_plane_rotor(int plane, rw_phase half_angle);

#endif

#endif
