/// The narrow phase of one pair. It reads the world, and changes nothing.
#ifndef RW_STEP_UPDATE_PAIR_H
#define RW_STEP_UPDATE_PAIR_H

#include "world/scratch.h"

/// Fills in the result, and returns the pair's new separation budget. A contact inherits the
/// impulses of the one that it replaces. It may raise the demand, which is as in step/demand.h, and
/// list an internal edge.
float rw_update_pair(const rw_world *world, const rw_active_pair *active, rw_pair_result *result,
                     float *demand, rw_thread_scratch *thread);

#endif
