/// Keeps balls and capsules from feeling the borders between flush shapes.
#ifndef RW_STEP_INTERNAL_EDGES_H
#define RW_STEP_INTERNAL_EDGES_H

#include "step/approach.h"
#include "step/scratch.h"

/// Whether a contact with this normal, made at this advance, is that of a round piece with the
/// border of a facet. If so it fills in the seam, apart from its pair.
bool rw_may_be_seam(const rw_path *path, rw_vector advance, rw_vector normal, rw_seam *seam);

/// Acts on the seams that were noted, once all contacts are up to date.
void rw_remove_internal_edges(rw_world *world);

#endif
