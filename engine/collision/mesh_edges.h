/// Keeps what slides over a mesh from catching on the borders between its simplices.
#ifndef RW_COLLISION_MESH_EDGES_H
#define RW_COLLISION_MESH_EDGES_H

#include "collision/clip.h"

/// For a pair whose a is a simplex. If the mesh as a whole has no surface that faces along the
/// gap's normal there, it makes a manifold that does not use that normal, and returns true.
bool rw_smooth_mesh_edge(const rw_convex_pair *pair, const rw_reference_face *reference,
                         const rw_gap *gap, float margin, rw_manifold *manifold);

#endif
