/// A soft body's free nodes, taken as one rigid body: its momentum, damping and impulses.
#ifndef RW_SOFT_AGGREGATE_H
#define RW_SOFT_AGGREGATE_H

#include "soft/body.h"

typedef struct rw_aggregate {
    float mass;
    rw_vector centre, velocity;
    rw_tensor second_moment; ///< the second moment of 1 kg
    rw_bivector momentum;    ///< angular, of 1 kg
} rw_aggregate;

RW_INLINE float rw_free_mass(const rw_soft_state *state, uint32_t node)
{
    return state->particles[node].inverse_mass > 0 ? state->masses[node] : 0;
}

/// All zeros if every node is pinned.
rw_aggregate rw_aggregate_of(const rw_soft_state *state);

/// The spin that gives 1 kg this angular momentum, or comes nearest: a straight rope has no inertia
/// in some planes.
rw_bivector rw_spin_for(const rw_aggregate *aggregate, rw_bivector momentum);

/// The dampers in a solid's links hardly slow its slowest wobble. So once a tick, its nodes lose a
/// part of all motion that is not rigid, which changes neither kind of momentum.
void rw_damp_wobble(const rw_world *world, rw_soft_body *body);

#endif
