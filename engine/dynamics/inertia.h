/// Inertia, and how a free body turns. Moments are those of 1 kg, in the planes of principal axes.
#ifndef RW_DYNAMICS_INERTIA_H
#define RW_DYNAMICS_INERTIA_H

#include "algebra/rotor.h"
#include "algebra/tensor.h"

rw_bivector rw_momentum_of_spin(const rw_frame *principal, rw_bivector moments, rw_bivector spin);

rw_bivector rw_spin_of_momentum(const rw_frame *principal, rw_bivector moments,
                                rw_bivector momentum);

/// In the world frame.
rw_inertia rw_inverse_inertia(const rw_frame *principal, rw_bivector moments, float mass);

/// Makes it the inverse inertia of a body that is held in the planes of this bit mask.
void rw_lock_planes(rw_inertia *inverse, uint32_t planes);

/// The orientation after turning freely, with this angular momentum, for `time` seconds.
rw_rotor rw_tumble(rw_rotor orientation, rw_frame principal, rw_bivector moments,
                   rw_bivector momentum, float time);

#endif
