#include "dynamics/inertia.h"

rw_bivector rw_momentum_of_spin(const rw_frame *principal, rw_bivector moments, rw_bivector spin)
{
    return rw_rotate_bivector(principal,
                              rw_bivector_stretch(rw_unrotate_bivector(principal, spin), moments));
}

rw_inertia rw_inverse_inertia(const rw_frame *principal, rw_bivector moments, rw_real mass)
{
    rw_inertia inverse = {0};
    for (int p = 0; p < RW_PLANES; p++) {
        rw_bivector plane = rw_principal_plane(principal, p);
        rw_bivector image = rw_bivector_scale(plane, 1 / (mass * moments.c[p]));
        RW_EACH_PLANE (a)
            RW_EACH_PLANE (b)
                if (b <= a)
                    RW_ENTRY(&inverse, a, b) += plane.c[a] * image.c[b];
    }
    return inverse;
}

#ifndef RW_LANES

// The lock's reaction cancels any spin in its plane, which leaves the Schur complement.
void rw_lock_planes(rw_inertia *inverse, uint32_t planes)
{
    for (int p = 0; p < RW_PLANES; p++) {
        if (!(planes >> p & 1))
            continue;
        float pivot = RW_ENTRY(inverse, p, p);
        for (int a = 0; a < RW_PLANES; a++)
            for (int b = 0; b <= a; b++)
                if (a != p && b != p && pivot > 0)
                    RW_ENTRY(inverse, a, b) -=
                        RW_ENTRY(inverse, a, p) / pivot * RW_ENTRY(inverse, b, p);
        for (int a = 0; a < RW_PLANES; a++)
            RW_ENTRY(inverse, a, p) = 0;
    }
}

#endif
