/// What the solver does to each body of the world's subtick.
#ifndef RW_STEP_BODY_PASSES_H
#define RW_STEP_BODY_PASSES_H

#include "step/scratch.h"

typedef enum rw_body_pass {
    RW_OPEN_LEDGERS, ///< and accelerates them for the first substep
    RW_ACCELERATE,
    RW_STEP,
    RW_STEP_BACK, ///< by what bounces have left as their steps
    RW_SAVE_WARM_START,
    RW_RESTORE_WARM_START,
} rw_body_pass;

void rw_run_on_bodies(rw_world *world, rw_body_pass pass);

#endif
