/// What the solver knows of a body: rows of floats, which it can gather into lanes.
#ifndef RW_DYNAMICS_MOTION_H
#define RW_DYNAMICS_MOTION_H

#include "algebra/tensor.h"

#define RW_ROW_LENGTH(floats) (((floats) + 3) / 4 * 4)

enum {
    RW_MOTION_LENGTH = RW_ROW_LENGTH(RW_DIM + RW_PLANES),
    RW_VECTOR_LENGTH = RW_ROW_LENGTH(RW_DIM),
    RW_INVERSE_MASS_LENGTH = RW_ROW_LENGTH(RW_DIM + 1),
    RW_INERTIA_LENGTH = RW_ROW_LENGTH(RW_TRIANGLE(RW_PLANES)),
};

/// A velocity and a spin, or a shift and a turn. All is in the world frame.
typedef union rw_motion {
    struct {
        rw_vector linear;
        rw_bivector angular;
    };
    rw_real c[RW_MOTION_LENGTH];
} rw_motion;

/// A body's inverse mass and inertia. All zeros for one that is not dynamic.
typedef union rw_inverse_mass {
    struct {
        rw_vector linear; ///< along each axis, since some can be locked
        /// In every plane, if the body is isotropic: if it responds alike in all planes and along
        /// all axes. Otherwise this is negative, and the inverse inertia counts.
        rw_real angular;
    };
    rw_real c[RW_INVERSE_MASS_LENGTH];
} rw_inverse_mass;

typedef union rw_vector_row {
    rw_vector vector;
    rw_real c[RW_VECTOR_LENGTH];
} rw_vector_row;

typedef union rw_inertia_row {
    rw_inertia inverse;
    rw_real c[RW_INERTIA_LENGTH];
} rw_inertia_row;

typedef struct rw_body_state {
    rw_motion velocity;
    rw_motion delta; ///< how it moved in the last substep
} rw_body_state;

/// What the integration of a body keeps during one subtick.
typedef struct rw_step_state {
    /// The velocity that the body would have had in this substep without its contacts. The rest is
    /// what they did, which is also their warm start for the next: it takes no pass over them.
    rw_motion free_velocity;
    rw_motion travel;      ///< the sum of its deltas
    rw_motion force_delta; ///< of velocity in a substep, from gravity and forces
    rw_bivector first_spin;
    rw_real linear_retention, angular_retention; ///< what damping leaves in a substep
    rw_real predicted_speed; ///< m/s: how fast it would soon be, as it has just moved
} rw_step_state;

/// What most subticks do not need of a body. It is kept apart, so that they read less memory.
typedef struct rw_rare_state {
    rw_motion last_velocity; ///< at the end of the last substep; kept only where things bounce
    rw_motion warm_start;    ///< what its contacts had done before relaxing was repeated
} rw_rare_state;

/// The velocity of the point that lies at `arm` from the centre of mass.
RW_INLINE rw_vector rw_velocity_at(const rw_motion *motion, rw_vector arm)
{
    return rw_add(motion->linear, rw_contract(arm, motion->angular));
}

/// a + b s
RW_INLINE rw_motion rw_motion_add_scaled(rw_motion a, rw_motion b, rw_real s)
{
    RW_EACH (i, RW_MOTION_LENGTH)
        a.c[i] += b.c[i] * s;
    return a;
}

#endif
