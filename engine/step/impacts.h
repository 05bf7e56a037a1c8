/// What the calling thread does with the impacts that the contact solver has found.
#ifndef RW_STEP_IMPACTS_H
#define RW_STEP_IMPACTS_H

#include "core/tuning.h"
#include "world/scratch.h"

/// Inside a heap, bounces would pass back and forth until nothing is left of them.
RW_INLINE bool rw_absorbs_bounce(const rw_body *body, float restitution)
{
    return body->buried && restitution < RW_COLLAPSE_RESTITUTION;
}

/// After RW_FIND_BOUNCES. Returns whether there were any; their bodies' steps then make up for
/// their timing.
bool rw_resolve_bounces(rw_world *world);

/// After RW_LIST_HITS: logs the impacts that did not bounce.
void rw_report_hits(rw_world *world);

#endif
