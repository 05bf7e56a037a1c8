/// The points at which a cylinder, which is b, touches another piece. All is in the pair's frame.
#ifndef RW_COLLISION_CLIP_CYLINDER_H
#define RW_COLLISION_CLIP_CYLINDER_H

#include "collision/manifold.h"

/// As rw_clip_facets, for a manifold whose normal and separation are set. `of_a` is NULL if a is a
/// cylinder too. `nearest` is a's point that is nearest to b, or NULL if that is not known.
float rw_clip_cylinder(const rw_convex_pair *pair, const rw_facet *of_a, const rw_vector *nearest,
                       float margin, rw_manifold *manifold);

/// Takes a point near b to the part of b that is lowest along a normal: a cap, a line of its side,
/// or a point of a rim.
rw_vector rw_snap_to_lowest(const rw_convex_pair *pair, rw_vector point, rw_vector normal);

#endif
