/// Rotors from what is no rotor, or is not quite one.
#include "algebra/rotor.h"

#include "core/entry.h"

rw_rotor rw_vector_mul(rw_vector a, rw_vector b)
{
    return rw_scalar_plus(rw_dot(a, b), rw_wedge(a, b));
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
    return rw_rotor_renormalize(rw_rotor_dot(r, near) < 0 ? rw_rotor_scale(r, -1) : r);
}

static float distance(rw_rotor a, rw_rotor b)
{
    RW_EACH (i, RW_EVEN_BLADES)
        a.c[i] -= b.c[i];
    return sqrtf(rw_rotor_dot(a, a));
}

bool rw_rotor_repair(rw_rotor *r)
{
    const float tolerance = 0.02f, rounding = 2e-6f;
    if (!(fabsf(sqrtf(rw_rotor_dot(*r, *r)) - 1) <= tolerance))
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
