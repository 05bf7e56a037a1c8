/// Swept tests: where a ray, or something convex in this tick, meets a soft body's surface. All but
/// a ray is counted from that body's origin.
#ifndef RW_SOFT_SWEEP_H
#define RW_SOFT_SWEEP_H

#include "collision/cast.h"
#include "soft/body.h"
#include "soft/tuning.h"

/// The corners stay the caller's.
RW_INLINE rw_convex rw_simplex_of(const rw_vector *corners, int count, float radius)
{
    return (rw_convex){RW_CONVEX_CORNERS, radius, RW_ENDLESS, .corners = corners,
                       .corner_count = count};
}

RW_INLINE rw_bounds rw_bounds_of_corners(const rw_vector *corners, int count)
{
    rw_bounds bounds = {corners[0], corners[0]};
    for (int k = 1; k < count; k++)
        bounds = rw_bounds_union(bounds, (rw_bounds){corners[k], corners[k]});
    return bounds;
}

/// A convex piece, which moves along a line.
typedef struct rw_swept_convex {
    const rw_convex *convex;
    rw_pose pose;
    rw_vector shift; ///< in a tick
    bool now;        ///< it is met where it is, and not where it will touch
} rw_swept_convex;

/// A plane between the two. It is taken where they come to touch, or where they pass, so that it
/// stands in the way of nothing that would go by.
typedef struct rw_sweep_hit {
    const rw_element *element;
    float weights[RW_DIM]; ///< of the element's nodes
    rw_vector normal;      ///< from the element to the moving piece
    rw_vector point;       ///< of the moving piece, at the start of the tick
    float separation;      ///< along the normal, at the start of the tick
    float closing;         ///< how much of that a whole tick would take away
    float time;            ///< at which it was taken, as a share of the tick
} rw_sweep_hit;

RW_INLINE float rw_least_separation(const rw_sweep_hit *sweep)
{
    return sweep->separation - rw_max(sweep->closing, 0);
}

/// Sets the separation from the gap at the hit's time. Two that are parting by then have passed
/// clear of each other, and did not start behind this plane.
RW_INLINE void rw_trace_back(rw_sweep_hit *sweep, float gap)
{
    sweep->separation = gap + rw_max(sweep->closing, 0) * sweep->time;
}

/// Moves on to the time at which the plane would be reached. False if that is now, or not at all.
RW_INLINE bool rw_approach_further(rw_sweep_hit *sweep, float skin)
{
    float gap = sweep->separation - sweep->closing * sweep->time;
    if (gap < 0.1f * skin || sweep->closing <= sweep->separation)
        return false;
    sweep->time = sweep->separation / sweep->closing;
    return true;
}

/// The moving piece is no half-space.
rw_sweep_hit rw_sweep_convex(const rw_soft_body *body, const rw_element *element,
                             const rw_swept_convex *moving);

/// Whether the moving piece is on the inner side of a solid's face.
bool rw_hits_from_inside(const rw_soft_body *body, const rw_sweep_hit *sweep);

/// Whether the hit is at one node, whose own contact then does the job.
bool rw_hits_at_node(const rw_sweep_hit *sweep);

/// Whether a hit repeats one of the last few, as those of the faces about an edge do.
bool rw_repeats_contact(const rw_soft_body *body, const rw_sweep_hit *sweep, uint32_t first);

/// What a surface's tree is searched with, for something within `bounds` that moves by `shift`.
rw_bounds rw_search_range(const rw_soft_body *body, rw_bounds bounds, rw_vector shift,
                          float margin);

/// A ball, and so also a node or a corner.
typedef struct rw_swept_ball {
    rw_vector position, shift;
    float radius, margin;
} rw_swept_ball;

/// Finds the one element that a ball meets first, or passes nearest, if that is within the
/// margin. The surface has been fitted.
bool rw_sweep_ball(const rw_soft_body *body, const rw_swept_ball *ball, rw_sweep_hit *sweep);

/// Adds the nodes that count, with their weights times `sign`.
void rw_stencil_add_nodes(rw_stencil *stencil, const rw_soft_body *body, const uint32_t *nodes,
                          int count, const float *weights, float sign);

/// Keeps a contact whose stencil has been filled. `closing` is in a tick.
rw_soft_contact *rw_keep_contact(rw_soft_body *owner, const rw_stencil *stencil, rw_vector normal,
                                 float separation, float closing, rw_surface surface);

/// A ray does not meet the skin from inside, nor a part of it in which it starts.
bool rw_cast_ray_at_soft(const rw_ray *ray, rw_soft_body *body, rw_cast_hit *impact);

#endif
