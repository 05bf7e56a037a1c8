/// Clipping a shape against another's facet. Manifolds here are in the frame of a pair.
#ifndef RW_COLLISION_CLIP_H
#define RW_COLLISION_CLIP_H

#include "collision/convex_pair.h"
#include "collision/manifold.h"
#include "shapes/convex.h"

/// Finds the corners of where b's facet lies over a's, seen along the manifold's normal, that are
/// within the margin. Writes them as its points, and returns the least separation among them.
float rw_clip_facets(const rw_convex_pair *pair, const rw_facet *of_a, const rw_facet *of_b,
                     float margin, rw_manifold *manifold);

/// The reference face: the facet of a that b's origin is highest over, or for small hulls all of b,
/// and how far b is from its plane.
typedef struct rw_reference_face {
    rw_facet_key under;
    bool is_best; ///< no other facet of a is farther from b
    float separation;
    rw_vector down, lowest; ///< toward the plane, and the core's point nearest to it, in b's frame
} rw_reference_face;

rw_reference_face rw_find_reference_face(const rw_convex_pair *pair);

/// The same with the facet that another point is highest over.
rw_reference_face rw_reference_face_under(const rw_convex_pair *pair, rw_vector point);

/// Makes the manifold that of b standing on that facet, and returns as rw_clip_facets does.
float rw_clip_reference_face(const rw_convex_pair *pair, const rw_reference_face *reference,
                             float margin, rw_manifold *manifold);

#endif
