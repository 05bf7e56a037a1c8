/// The convex pieces that all shapes are made of, each in a frame of its own.
#ifndef RW_SHAPES_CONVEX_H
#define RW_SHAPES_CONVEX_H

#include "algebra/bounds.h"
#include "algebra/frame.h"

typedef enum rw_convex_kind {
    RW_CONVEX_BALL,
    RW_CONVEX_BOX,
    RW_CONVEX_HALF_SPACE,
} rw_convex_kind;

/// All that lies within `radius` of a core.
typedef struct rw_convex {
    rw_convex_kind kind;
    float radius;
    float inner_radius; ///< of a ball that fits inside, about the origin
    union {
        rw_vector half_extents; ///< of a box
        rw_vector normal;       ///< of a half-space, of length 1
    };
} rw_convex;

/// m. How far a half-space's bounds reach, which is past any body.
#define RW_ENDLESS 1e7f

rw_bounds rw_convex_bounds(const rw_convex *convex, const rw_pose *pose);

#endif
