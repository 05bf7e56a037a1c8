/// The passes over contacts, which are compiled once for each vector width.
#ifndef RW_DYNAMICS_CONTACT_SOLVER_H
#define RW_DYNAMICS_CONTACT_SOLVER_H

#include "dynamics/contact_set.h"

#include "core/memory.h"
#include "core/workers.h"
#include "dynamics/softness.h"

/// An impact at a contact. For a bounce that is yet to come, only the pair is set.
typedef struct rw_contact_hit {
    uint32_t pair;
    float speed, impulse;
} rw_contact_hit;

/// What one slice of a pass leaves for the calling thread.
typedef struct rw_contact_output {
    RW_ARRAY(rw_contact_hit) hits;
    float residual; ///< m/s: the largest change that relaxing has made
} rw_contact_output;

/// What a pass works on. The bodies' arrays are those of dynamics/motion.h, seen as plain floats.
typedef struct rw_contact_task {
    float *states, *step_states, *inverse_masses, *inertias;
    float *surface_velocities; ///< NULL in a world without conveyors
    float substep;             ///< s
    rw_softness softness;      ///< of the contacts at hand
    bool a_is_fixed;           ///< their body a is static or kinematic
    bool anisotropic;       ///< some body of the world is anisotropic, so blocks have mass tensors
    bool large;             ///< the world's contacts do not fit into a processor's cache
    bool raised;            ///< above level 0, where relaxing measures its residual
    bool repeats;           ///< the relaxing of this substep
    float max_bias_rate;    ///< 1/s: the fastest that an overlap closes
    float min_impact_speed; ///< m/s, of an impact
    float gravity_speed[RW_DIM]; ///< the speed of an impact that gravity would soon give again
} rw_contact_task;

typedef enum rw_contact_pass {
    RW_PREPARE,            ///< finds how the contacts respond in this subtick, and warm starts them
    RW_FIND_BOUNCES,       ///< lists the contacts that may bounce in this substep
    RW_UPDATE_SEPARATIONS, ///< brings the separations up to date with the bodies' steps
    RW_SOLVE,              ///< solves the contacts as springs
    RW_RELAX,              ///< updates separations, solves without a bias, and applies friction
    RW_LIST_HITS,          ///< at the end of a subtick
    RW_PASS_COUNT,
} rw_contact_pass;

typedef void rw_contact_kernel(const rw_contact_task *task, const rw_contact_set *set,
                               rw_range blocks, rw_contact_output *output);

typedef struct rw_contact_solver {
    uint32_t lanes;
    rw_contact_kernel *passes[RW_PASS_COUNT];
    /// The scratch that a block needs, for one point and for many. It needs mass tensors only if
    /// some body is anisotropic.
    size_t response_sizes[2], tensors_sizes[2];
} rw_contact_solver;

/// For the sets of one lane.
const rw_contact_solver *rw_contact_solver_1(void);

const rw_contact_solver *rw_contact_solver_4(void);

/// Needs AVX2.
const rw_contact_solver *rw_contact_solver_8(void);

#endif
