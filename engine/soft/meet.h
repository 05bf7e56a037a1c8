/// Where something convex will meet a soft body's surface in this tick. All is counted from that
/// body's origin.
#ifndef RW_SOFT_MEET_H
#define RW_SOFT_MEET_H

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
typedef struct rw_visitor {
    const rw_convex *convex;
    rw_pose pose;
    rw_vector shift; ///< in a tick
    bool now;        ///< it is met where it is, and not where it will touch
} rw_visitor;

/// A plane between the two. It is taken where they come to touch, or where they pass, so that it
/// stands in the way of nothing that would go by.
typedef struct rw_meeting {
    const rw_element *element;
    float weights[RW_DIM]; ///< of the element's nodes
    rw_vector normal;      ///< from the element to the visitor
    rw_vector point;       ///< of the visitor, at the start of the tick
    float separation;      ///< along the normal, at the start of the tick
    float closing;         ///< how much of that a whole tick would take away
    float time;            ///< at which it was taken, as a share of the tick
} rw_meeting;

RW_INLINE float rw_least_separation(const rw_meeting *meeting)
{
    return meeting->separation - rw_max(meeting->closing, 0);
}

/// Sets the separation from the gap at the meeting's time. Two that are parting by then have passed
/// clear of each other, and did not start behind this plane.
RW_INLINE void rw_trace_back(rw_meeting *meeting, float gap)
{
    meeting->separation = gap + rw_max(meeting->closing, 0) * meeting->time;
}

/// Moves on to the time at which the plane would be reached. False if that is now, or not at all.
RW_INLINE bool rw_approach_further(rw_meeting *meeting, float skin)
{
    float gap = meeting->separation - meeting->closing * meeting->time;
    if (gap < 0.1f * skin || meeting->closing <= meeting->separation)
        return false;
    meeting->time = meeting->separation / meeting->closing;
    return true;
}

/// The visitor is no half-space.
rw_meeting rw_meet(const rw_soft_body *body, const rw_element *element, const rw_visitor *visitor);

/// Whether the visitor is on the inner side of a solid's face.
bool rw_meets_from_inside(const rw_soft_body *body, const rw_meeting *meeting);

/// Whether the meeting is at one node, whose own contact then does the job.
bool rw_meets_at_node(const rw_meeting *meeting);

/// Whether a meeting repeats one of the last few, as those of the faces about an edge do.
bool rw_repeats_contact(const rw_soft_body *body, const rw_meeting *meeting, uint32_t first);

/// What a surface's tree is searched with, for something within `bounds` that moves by `shift`.
rw_bounds rw_search_range(const rw_soft_body *body, rw_bounds bounds, rw_vector shift,
                          float margin);

/// A ball, and so also a node or a corner.
typedef struct rw_feeler {
    rw_vector position, shift;
    float radius, margin;
} rw_feeler;

/// Finds the one element that a feeler meets first, or passes nearest, if that is within the
/// margin. The surface has been fitted.
bool rw_feel_surface(const rw_soft_body *body, const rw_feeler *feeler, rw_meeting *meeting);

/// Adds the nodes that count, with their weights times `sign`.
void rw_grip_nodes(rw_grip *grip, const rw_soft_body *body, const uint32_t *nodes, int count,
                   const float *weights, float sign);

/// Keeps a contact whose grip has been filled. `closing` is in a tick.
rw_soft_contact *rw_keep_contact(rw_soft_body *owner, const rw_grip *grip, rw_vector normal,
                                 float separation, float closing, rw_surface surface);

#endif
