/// What the solver does to each body of the world's subtick.
#ifndef RW_STEP_INTEGRATE_H
#define RW_STEP_INTEGRATE_H

#include "world/scratch.h"

typedef enum rw_body_pass {
    RW_BEGIN_SUBTICK, ///< and accelerates them for the first substep
    RW_INTEGRATE_VELOCITIES,
    RW_INTEGRATE_POSITIONS,
    RW_ADD_BOUNCE_DELTAS, ///< by what bounces have left as their steps
    RW_SAVE_WARM_START,
    RW_RESTORE_WARM_START,
} rw_body_pass;

void rw_run_on_bodies(rw_world *world, rw_body_pass pass);

#endif
