/// Keeps what slides over a mesh from catching on the borders between its simplices.
#ifndef RW_COLLISION_SEAMS_H
#define RW_COLLISION_SEAMS_H

#include "collision/clip.h"

/// For a pair whose a is a simplex. If the mesh as a whole has no surface that looks along the
/// gap's normal there, it makes a manifold that does not use that normal, and returns true.
bool rw_smooth_seam(const rw_convex_pair *pair, const rw_footing *footing, const rw_gap *gap,
                    float margin, rw_manifold *manifold);

#endif
