/// Inertia. Moments are those of 1 kg, in the planes of principal axes.
#ifndef RW_DYNAMICS_INERTIA_H
#define RW_DYNAMICS_INERTIA_H

#include "algebra/frame.h"
#include "algebra/tensor.h"

rw_bivector rw_momentum_of_spin(const rw_frame *principal, rw_bivector moments, rw_bivector spin);

RW_INLINE rw_bivector rw_principal_plane(const rw_frame *principal, int plane)
{
    return rw_wedge(principal->axes[rw_low_axis(plane)], principal->axes[rw_high_axis(plane)]);
}

/// In the world frame.
rw_inertia rw_inverse_inertia(const rw_frame *principal, rw_bivector moments, rw_real mass);

/// Makes it the inverse inertia of a body that is held in the planes of this bit mask.
void rw_lock_planes(rw_inertia *inverse, uint32_t planes);

#endif
