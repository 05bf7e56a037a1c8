/// A constraint as a damped spring, in the form of Erin Catto's soft step: at a speed v, an error x
/// and an impulse P so far, it adds the impulse -mass (firmness v + rate x) - leak P.
#ifndef RW_DYNAMICS_SOFTNESS_H
#define RW_DYNAMICS_SOFTNESS_H

typedef struct rw_softness {
    float bias_rate; ///< 1/s
    float mass_scale;
    float impulse_scale;
} rw_softness;

static inline rw_softness rw_softness_of(float hertz, float damping_ratio, float substep)
{
    float omega = 6.2831853f * hertz;
    float stiffness = substep * omega * (2 * damping_ratio + substep * omega);
    float impulse_scale = 1 / (1 + stiffness);
    return (rw_softness){substep * omega * omega * impulse_scale, stiffness * impulse_scale,
                         impulse_scale};
}

#endif
