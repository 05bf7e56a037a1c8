/// What the calling thread does with the impacts that the contact solver has found.
#ifndef RW_STEP_IMPACTS_H
#define RW_STEP_IMPACTS_H

#include "world/scratch.h"

/// After RW_FIND_BOUNCES. Returns whether there were any; their bodies' steps then make up for
/// their timing.
bool rw_resolve_bounces(rw_world *world);

/// After RW_LIST_HITS: logs the impacts that did not bounce.
void rw_report_hits(rw_world *world);

#endif
