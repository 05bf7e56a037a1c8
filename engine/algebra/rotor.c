#include "algebra/rotor.h"

#include "core/entry.h"

RW_INLINE rw_rotor scale(rw_rotor r, float s)
{
    RW_EACH (i, RW_EVEN_BLADES)
        r.c[i] *= s;
    return r;
}

RW_INLINE float dot(rw_rotor a, rw_rotor b)
{
    float sum = 0;
    RW_EACH (i, RW_EVEN_BLADES)
        sum += a.c[i] * b.c[i];
    return sum;
}

RW_INLINE rw_rotor scalar_plus(float scalar, rw_bivector b)
{
    rw_rotor sum = {{scalar}};
    RW_EACH_PLANE (p)
        sum.c[rw_blade_of_plane(p)] = b.c[p];
    return sum;
}

rw_rotor rw_vector_mul(rw_vector a, rw_vector b)
{
    return scalar_plus(rw_dot(a, b), rw_wedge(a, b));
}

// A Taylor series with scaling and squaring: it needs no trigonometry and has no special cases.
rw_rotor rw_bivector_exp(rw_bivector b)
{
    static const float reciprocals[] = {0, 1, 1 / 2.0f, 1 / 3.0f, 1 / 4.0f, 1 / 5.0f, 1 / 6.0f};
    float square = rw_bivector_dot(b, b);
    int halvings = 0;
    for (; square > 0.04f && halvings < 64; halvings++) {
        b = rw_bivector_scale(b, 0.5f);
        square *= 0.25f;
    }
    // The first term left out is below the rounding of the sum.
    int order = square < 1e-6f ? 2 : square < 2e-4f ? 3 : 6;
    rw_rotor power = scalar_plus(1, rw_bivector_scale(b, reciprocals[order]));
    for (int k = order - 1; k > 0; k--) {
        power = rw_bivector_mul(rw_bivector_scale(b, reciprocals[k]), power);
        power.c[0] += 1;
    }
    for (int i = 0; i < halvings; i++)
        power = rw_rotor_renormalize(rw_rotor_mul(power, power));
    // Each squaring doubles the error that renormalizing cannot see.
    return RW_DIM >= 6 && halvings > 4 ? rw_rotor_of_frame(rw_rotor_frame(power), power) : power;
}

rw_rotor rw_rotor_of_angles(rw_bivector angles)
{
    return rw_bivector_exp(rw_bivector_scale(angles, -0.5f));
}

// One Newton step toward ~R R = 1, which is R (3 - ~R R) / 2.
rw_rotor rw_rotor_renormalize(rw_rotor r)
{
    if (RW_DIM < 4) // where ~R R is a scalar
        return scale(r, 1.5f - 0.5f * dot(r, r));
    rw_rotor correction = scale(rw_rotor_mul(rw_rotor_reverse(r), r), -0.5f);
    correction.c[0] += 1.5f;
    return rw_rotor_mul(r, correction);
}

rw_phase rw_phase_of(float angle)
{
    int halvings = 0;
    for (; fabsf(angle) > 0.5f && halvings < 64; halvings++)
        angle *= 0.5f;
    double square = (double)angle * angle;
    double c = 1 - square / 2 * (1 - square / 12 * (1 - square / 30 * (1 - square / 56)));
    double s = angle * (1 - square / 6 * (1 - square / 20 * (1 - square / 42 * (1 - square / 72))));
    for (int i = 0; i < halvings; i++) {
        double norm = c * c + s * s, doubled = (c * c - s * s) / norm;
        s = 2 * s * c / norm;
        c = doubled;
    }
    return (rw_phase){(float)c, (float)s};
}

rw_rotor rw_plane_rotor(int plane, rw_phase half_angle)
{
    rw_rotor r = {{half_angle.cos}};
    r.c[rw_blade_of_plane(plane)] = -half_angle.sin;
    return r;
}

/// Half the angle of (x, y), which is not the origin.
static rw_phase half_phase(double x, double y)
{
    double length = sqrt(x * x + y * y);
    double c = x >= 0 ? length + x : y, s = x >= 0 ? y : length - x;
    double norm = sqrt(c * c + s * s);
    return (rw_phase){(float)(c / norm), (float)(s / norm)};
}

// Givens rotations turn the frame back to the identity, one plane at a time.
rw_rotor rw_rotor_of_frame(rw_frame frame, rw_rotor near)
{
    rw_rotor r = RW_NO_TURN;
    for (int i = 0; i < RW_DIM; i++) {
        for (int j = i + 1; j < RW_DIM; j++) {
            if (frame.axes[i].c[j] == 0 && frame.axes[i].c[i] >= 0)
                continue;
            rw_phase half = half_phase(frame.axes[i].c[i], frame.axes[i].c[j]);
            float c = half.cos * half.cos - half.sin * half.sin, s = 2 * half.cos * half.sin;
            for (int k = i; k < RW_DIM; k++) {
                float x = frame.axes[k].c[i], y = frame.axes[k].c[j];
                frame.axes[k].c[i] = c * x + s * y;
                frame.axes[k].c[j] = c * y - s * x;
            }
            r = rw_rotor_mul(r, rw_plane_rotor(rw_plane_of(i, j), half));
        }
    }
    return rw_rotor_renormalize(dot(r, near) < 0 ? scale(r, -1) : r);
}

static float distance(rw_rotor a, rw_rotor b)
{
    RW_EACH (i, RW_EVEN_BLADES)
        a.c[i] -= b.c[i];
    return sqrtf(dot(a, a));
}

bool rw_rotor_repair(rw_rotor *r)
{
    const float tolerance = 0.02f, rounding = 2e-6f;
    if (!(fabsf(sqrtf(dot(*r, *r)) - 1) <= tolerance))
        return false;
    rw_rotor mended = *r;
    for (int i = 0; i < 3; i++)
        mended = rw_rotor_renormalize(mended);
    if (RW_DIM >= 6) // where R ~R = 1 is not enough
        mended = rw_rotor_of_frame(rw_rotor_frame(mended), mended);
    float error = distance(*r, mended);
    if (!(error <= tolerance))
        return false;
    if (error > rounding)
        *r = mended;
    return true;
}

void rw_write_rotor_of_angles(uint32_t dimension, const float *angles, float *rotor)
{
    (void)dimension;
    rw_rotor r = rw_rotor_of_angles(rw_bivector_from(angles));
    if (RW_DIM >= 6) // each squaring doubles the error that renormalising cannot see
        r = rw_rotor_of_frame(rw_rotor_frame(r), r);
    rw_rotor_write(&r, rotor);
}
