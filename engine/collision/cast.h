/// Where a ray, or a shape that moves along a line, first meets a convex shape.
#ifndef RW_COLLISION_CAST_H
#define RW_COLLISION_CAST_H

#include "shapes/convex.h"

typedef struct rw_ray {
    rw_vector origin;
    rw_vector direction; ///< of length 1
    float length;
} rw_ray;

typedef struct rw_cast_hit {
    float distance;   ///< along the way
    rw_vector point;  ///< on the shape that was met
    rw_vector normal; ///< out of it
} rw_cast_hit;

/// Narrows a stretch of a line, in lengths of `step`, to where it is in a ball about the origin.
void rw_clip_by_ball(rw_vector start, rw_vector step, float radius, float *enter, float *leave);

/// A ray that starts inside a shape does not meet it.
bool rw_cast_ray(const rw_ray *ray, const rw_convex *target, const rw_pose *pose, rw_cast_hit *hit);

/// Moves a shape that is turned as `frame` along a ray, until it is `skin` from the target. One
/// that starts nearer meets it at distance 0, unless it moves along or away. The shape is no
/// half-space.
bool rw_cast_convex(const rw_convex *convex, const rw_frame *frame, const rw_ray *ray, float skin,
                    const rw_convex *target, const rw_pose *pose, rw_cast_hit *hit);

#endif
