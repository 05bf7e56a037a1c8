/// The contact manifold: the normal and the points at which two convex shapes touch.
#ifndef RW_COLLISION_MANIFOLD_H
#define RW_COLLISION_MANIFOLD_H

#include "collision/convex_pair.h"

enum {
    /// More than two facets of boxes can make, up to 6D. Corners past it are left out.
    RW_MAX_CORNERS = RW_DIM <= 4 ? 256 : 512,
};

typedef struct rw_manifold_point {
    rw_vector position; ///< midway between the surfaces
    float separation;   ///< along the normal; negative where they overlap
} rw_manifold_point;

typedef struct rw_manifold {
    rw_vector normal; ///< from a to b
    /// The gap between the shapes along the normal, so at most their distance. It and the normal
    /// are set even when there are no points.
    float separation;
    int count;
    rw_manifold_point points[RW_MAX_POINTS];
} rw_manifold;

/// Gives a manifold, whose normal is set, all of these points or a well-spread choice of them.
void rw_manifold_reduce(rw_manifold *manifold, const rw_manifold_point *points, int count);

/// Adds the point where a gap is. If the manifold is full, that replaces the point nearest to it.
void rw_manifold_add_gap(rw_manifold *manifold, const rw_gap *gap);

/// Moves a manifold out of the frame that has this pose.
void rw_manifold_to_world(rw_manifold *manifold, const rw_pose *pose);

#endif
