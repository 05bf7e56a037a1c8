/// Keeps balls, capsules and cylinders from feeling the borders between flush shapes.
#ifndef RW_STEP_INTERNAL_EDGES_H
#define RW_STEP_INTERNAL_EDGES_H

#include "collision/time_of_impact.h"
#include "world/scratch.h"

/// Whether a contact with this manifold, made at this advance, is that of a round shape with the
/// border of a facet. If so it fills in `border`, apart from its pair.
bool rw_may_be_internal_edge(const rw_path *path, rw_vector advance, const rw_manifold *manifold,
                             rw_internal_edge *border);

/// Acts on the internal edges that were found, once all contacts are up to date.
void rw_remove_internal_edges(rw_world *world);

#endif
