/// What the calling thread does with the impacts that the contact solver has found.
#ifndef RW_STEP_IMPACTS_H
#define RW_STEP_IMPACTS_H

#include "core/tuning.h"
#include "step/scratch.h"

/// m/s. A slower approach is the solver's noise, which goes with what gravity gives in a subtick.
RW_INLINE float rw_least_impact_speed(const rw_world *world)
{
    float fall = rw_length(rw_vector_from(world->def.gravity)) * world->subtick.substep;
    return RW_IMPACT_NOISE * fall * (float)world->def.substeps + 1e-5f;
}

/// After RW_FIND_BOUNCES. Returns whether there were any; their bodies' steps then make up for
/// their timing.
bool rw_resolve_bounces(rw_world *world);

/// After RW_LIST_HITS: logs the impacts that did not bounce.
void rw_report_hits(rw_world *world);

#endif
