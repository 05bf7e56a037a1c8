#include "dynamics/inertia.h"

#include "core/tuning.h"

static rw_bivector reciprocals(rw_bivector moments)
{
    RW_EACH_PLANE (p)
        moments.c[p] = 1 / moments.c[p];
    return moments;
}

rw_bivector rw_momentum_of_spin(const rw_frame *principal, rw_bivector moments, rw_bivector spin)
{
    return rw_rotate_bivector(principal,
                              rw_bivector_stretch(rw_unrotate_bivector(principal, spin), moments));
}

rw_bivector rw_spin_of_momentum(const rw_frame *principal, rw_bivector moments,
                                rw_bivector momentum)
{
    return rw_momentum_of_spin(principal, reciprocals(moments), momentum);
}

static rw_bivector principal_plane(const rw_frame *principal, int plane)
{
    return rw_wedge(principal->axes[rw_low_axis(plane)], principal->axes[rw_high_axis(plane)]);
}

rw_inertia rw_inverse_inertia(const rw_frame *principal, rw_bivector moments, float mass)
{
    rw_inertia inverse = {0};
    for (int p = 0; p < RW_PLANES; p++) {
        rw_bivector plane = principal_plane(principal, p);
        rw_bivector image = rw_bivector_scale(plane, 1 / (mass * moments.c[p]));
        RW_EACH_PLANE (a)
            RW_EACH_PLANE (b)
                if (b <= a)
                    RW_ENTRY(&inverse, a, b) += plane.c[a] * image.c[b];
    }
    return inverse;
}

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

static float median(rw_bivector values)
{
    for (int p = 0; p < RW_PLANES; p++) {
        int below = 0, above = 0;
        RW_EACH_PLANE (q) {
            below += values.c[q] < values.c[p];
            above += values.c[q] > values.c[p];
        }
        if (2 * below <= RW_PLANES && 2 * above <= RW_PLANES)
            return values.c[p];
    }
    return values.c[0];
}

/// Turns a body in one of its principal planes, by its momentum in that plane times `factor`.
static void turn_in_plane(rw_rotor *orientation, rw_frame *principal, int p, rw_bivector momentum,
                          float factor)
{
    if (factor == 0)
        return;
    rw_bivector plane = principal_plane(principal, p);
    rw_phase half = rw_phase_of(0.5f * factor * rw_bivector_dot(momentum, plane));
    rw_rotor across = rw_bivector_mul(plane, *orientation);
    RW_EACH (i, RW_EVEN_BLADES)
        orientation->c[i] = half.cos * orientation->c[i] - half.sin * across.c[i];

    float cos = 1 - 2 * half.sin * half.sin, sin = 2 * half.sin * half.cos;
    rw_vector low = principal->axes[rw_low_axis(p)], high = principal->axes[rw_high_axis(p)];
    principal->axes[rw_low_axis(p)] = rw_add_scaled(rw_scale(low, cos), high, sin);
    principal->axes[rw_high_axis(p)] = rw_add_scaled(rw_scale(high, cos), low, -sin);
}

// The energy is that of a ball, plus a term for each principal plane. Each alone is an exact
// rotation that keeps the momentum. The ball's commutes with the others, and those are taken there
// and back again: a symmetric splitting, in which the energy does not drift.
rw_rotor rw_tumble(rw_rotor orientation, rw_frame principal, rw_bivector moments,
                   rw_bivector momentum, float time)
{
    rw_bivector inverse_moments = reciprocals(moments);
    float ball = median(inverse_moments);
    rw_bivector spin =
        rw_bivector_stretch(rw_unrotate_bivector(&principal, momentum), inverse_moments);
    rw_bivector ball_turn = rw_bivector_scale(momentum, ball * time);
    float angle = rw_max(rw_bivector_length(spin) * time, rw_bivector_length(ball_turn));
    int steps = 1 + (int)rw_min(angle / RW_TUMBLE_ANGLE, RW_TUMBLE_STEPS - 1);

    float half_step = 0.5f * time / (float)steps;
    for (int step = 0; step < steps; step++) {
        for (int p = 0; p < RW_PLANES; p++)
            turn_in_plane(&orientation, &principal, p, momentum,
                          (inverse_moments.c[p] - ball) * half_step);
        for (int p = RW_PLANES - 1; p >= 0; p--)
            turn_in_plane(&orientation, &principal, p, momentum,
                          (inverse_moments.c[p] - ball) * half_step);
    }
    return rw_rotor_mul(rw_rotor_of_angles(ball_turn), orientation);
}
