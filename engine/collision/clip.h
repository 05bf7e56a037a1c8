/// Clipping a piece against another's facet. Manifolds here are in the frame of a pair.
#ifndef RW_COLLISION_CLIP_H
#define RW_COLLISION_CLIP_H

#include "collision/collide.h"
#include "collision/convex_pair.h"
#include "collision/distance.h"
#include "shapes/facet.h"

/// Finds the corners of where b's facet lies over a's, seen along the manifold's normal, that are
/// within the margin. Writes them as its points, and returns the least separation among them.
float rw_clip_facets(const rw_convex_pair *pair, const rw_facet *of_a, const rw_facet *of_b,
                     float margin, rw_manifold *manifold);

/// The facet of a that b's origin is highest over, or for small hulls all of b, and how far b is
/// from its plane.
typedef struct rw_footing {
    rw_facet_key under;
    bool is_best; ///< no other facet of a is farther from b
    float separation;
    rw_vector down, lowest; ///< toward the plane, and the core's point nearest to it, in b's frame
} rw_footing;

rw_footing rw_find_footing(const rw_convex_pair *pair);

/// Makes the manifold that of b standing on that facet, and returns as rw_clip_facets does.
float rw_clip_footing(const rw_convex_pair *pair, const rw_footing *footing, float margin,
                      rw_manifold *manifold);

/// Adds the point where a gap is. If the manifold is full, that replaces the point nearest to it.
void rw_manifold_add_gap(rw_manifold *manifold, const rw_gap *gap);

/// Moves a manifold out of the frame that has this pose.
void rw_manifold_to_world(rw_manifold *manifold, const rw_pose *pose);

#endif
