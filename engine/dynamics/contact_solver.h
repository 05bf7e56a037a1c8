/// The passes over contacts, which are compiled once for each vector width.
#ifndef RW_DYNAMICS_CONTACT_SOLVER_H
#define RW_DYNAMICS_CONTACT_SOLVER_H

#include "dynamics/contact_set.h"

#include <stdatomic.h>

#include "core/workers.h"
#include "dynamics/softness.h"

/// What a pass works on. The bodies' arrays are those of dynamics/motion.h, seen as plain floats.
typedef struct rw_contact_task {
    float *movers, *ledgers, *mobilities, *inertias;
    float substep;        ///< s
    rw_softness softness; ///< of the contacts at hand
    bool anchored;        ///< their body a does not yield
    bool coupled;         ///< some body of the world is not plain, so blocks have couplings
    bool large;           ///< the world's contacts do not fit into a processor's cache
    atomic_bool bounced;
} rw_contact_task;

typedef enum rw_contact_pass {
    RW_PREPARE, ///< finds how the contacts respond in this tick, and warm starts them
    RW_BOUNCE,  ///< resolves the bounces of this substep; their steps make up for their timing
    RW_FOLLOW,  ///< brings the separations up to date with the bodies' steps
    RW_PUSH,    ///< solves the contacts as springs
    RW_RELAX,   ///< follows, takes back the speed that pushing left, and applies friction
    RW_PASS_COUNT,
} rw_contact_pass;

typedef void rw_contact_kernel(rw_contact_task *task, const rw_contact_set *set, rw_range blocks);

typedef struct rw_contact_solver {
    uint32_t lanes;
    rw_contact_kernel *passes[RW_PASS_COUNT];
    /// The scratch that a block needs, for one point and for many. It needs a coupling only if some
    /// body is not plain.
    size_t response_sizes[2], coupling_sizes[2];
} rw_contact_solver;

const rw_contact_solver *rw_contact_solver_4(void);

/// Needs AVX2.
const rw_contact_solver *rw_contact_solver_8(void);

#endif
