#include "algebra/rotor.h"

// A Taylor series with scaling and squaring: it needs no trigonometry and has no special cases.
rw_rotor rw_bivector_exp(rw_bivector b)
{
    const float most = 0.04f;
    rw_real square = rw_bivector_dot(b, b), halvings = rw_splat(0);
    int rounds = 0;
    for (; rw_any(square > most) && rounds < 64; rounds++) {
        rw_real factor = rw_select(square > most, rw_splat(0.5f), rw_splat(1));
        halvings += rw_only_if(square > most, rw_splat(1));
        b = rw_bivector_scale(b, factor);
        square *= factor * factor;
    }
    // The first term left out is below the rounding of the sum.
    static const float reciprocals[] = {0, 1, 1 / 2.0f, 1 / 3.0f, 1 / 4.0f, 1 / 5.0f, 1 / 6.0f};
    rw_real order =
        rw_select(square < 1e-6f, rw_splat(2), rw_select(square < 2e-4f, rw_splat(3), rw_splat(6)));
    rw_rotor power = rw_scalar_plus(rw_splat(1), rw_bivector_scale(b, 1 / order));
    for (int k = rw_any(order > 3) ? 5 : rw_any(order > 2) ? 2 : 1; k > 0; k--) {
        rw_rotor next = rw_bivector_mul(rw_bivector_scale(b, rw_splat(reciprocals[k])), power);
        next.c[0] += 1;
        power = rw_select_rotor(order > (float)k, next, power);
    }
    for (int i = 0; i < rounds; i++)
        power = rw_select_rotor(halvings > (float)i,
                                rw_rotor_renormalize(rw_rotor_mul(power, power)), power);
#ifndef RW_LANES
    if (RW_DIM >= 6 && rounds > 4) // each squaring doubles the error that renormalizing cannot see
        return rw_rotor_of_frame(rw_rotor_frame(power), power);
#endif
    return power;
}

rw_rotor rw_rotor_of_angles(rw_bivector angles)
{
    return rw_bivector_exp(rw_bivector_scale(angles, rw_splat(-0.5f)));
}

// One Newton step toward ~R R = 1, which is R (3 - ~R R) / 2.
rw_rotor rw_rotor_renormalize(rw_rotor r)
{
    if (RW_DIM < 4) // where ~R R is a scalar
        return rw_rotor_scale(r, 1.5f - 0.5f * rw_rotor_dot(r, r));
    rw_rotor correction = rw_rotor_scale(rw_rotor_mul(rw_rotor_reverse(r), r), rw_splat(-0.5f));
    correction.c[0] += 1.5f;
    return rw_rotor_mul(r, correction);
}
