/// A fresh look at one pair. It reads the world, and changes nothing.
#ifndef RW_STEP_INSPECT_H
#define RW_STEP_INSPECT_H

#include "step/scratch.h"

/// Fills in the finding, and returns the pair's new slack. A contact inherits the impulses of the
/// one that it replaces. It may raise the demand, which is as in step/demand.h, and note a seam.
float rw_inspect_pair(const rw_world *world, const rw_watch *watch, rw_finding *finding,
                      float *demand, rw_notes *notes);

#endif
