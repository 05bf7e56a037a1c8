/// How joints take back their errors and pull by their springs. The trees use it in lanes, and
/// gears and tendons on scalars.
#ifndef RW_JOINTS_BIASES_H
#define RW_JOINTS_BIASES_H

#include "algebra/real.h"
#include "joints/tuning.h"

#define RW_MAX_IMPLICITNESS (1 / RW_JOINT_BAUMGARTE)

RW_INLINE rw_real rw_limit_speed(rw_real speed)
{
    return rw_clamp(speed, rw_splat(-RW_MAX_JOINT_BIAS), rw_splat(RW_MAX_JOINT_BIAS));
}

/// Across a gap a limit may be approached as fast as closes it, and no faster. `rate` is that of
/// the substeps.
RW_INLINE rw_real rw_limit_bias(rw_real gap, float rate, float bias_rate)
{
    return rw_select(gap > 0, gap * rate, rw_limit_speed(bias_rate * gap));
}

/// A spring pulls by its stretch at the start of a substep, which loses no energy. The stiffer it
/// is for its bodies and its damping, the more substeps it looks ahead, which is stable.
RW_INLINE rw_real rw_implicitness_of(rw_real stiffness, rw_real damping, rw_real inverse_mass,
                                     float h)
{
    rw_real damped = damping / rw_max(h * stiffness, rw_splat(1e-25f));
    return rw_clamp(4 * h * h * stiffness * inverse_mass - damped, rw_splat(1e-4f),
                    rw_splat(RW_MAX_IMPLICITNESS));
}

#endif
