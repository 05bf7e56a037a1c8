/// The convex pieces that all shapes are made of, each in a frame of its own.
#ifndef RW_SHAPES_CONVEX_H
#define RW_SHAPES_CONVEX_H

#include "algebra/bounds.h"
#include "algebra/frame.h"
#include "shapes/facet.h"

typedef enum rw_convex_kind {
    RW_CONVEX_BALL,
    RW_CONVEX_CAPSULE,
    RW_CONVEX_CYLINDER, ///< from 3D on
    RW_CONVEX_BOX,
    RW_CONVEX_HULL,
    RW_CONVEX_SIMPLEX, ///< of a mesh, so flat
    RW_CONVEX_HALF_SPACE,
    RW_CONVEX_CORNERS, ///< a soft body's face or link, which has only rw_support
} rw_convex_kind;

typedef struct rw_hull rw_hull;
typedef struct rw_mesh rw_mesh;

/// All that lies within `radius` of a core. Only balls and capsules have a radius.
typedef struct rw_convex {
    rw_convex_kind kind;
    float radius;
    /// Of a ball that fits inside, about the origin. It is the scale of what counts as a small
    /// distance, so the pieces of ground, a half-space and a simplex, have RW_ENDLESS.
    float inner_radius;
    union {
        struct {
            float half_length; ///< of a capsule's core or a cylinder, along y
            float rim_radius;  ///< of a cylinder
        };
        rw_vector half_extents; ///< of a box
        rw_vector normal;       ///< of a half-space, of length 1
        const rw_hull *hull;
        struct {
            const rw_mesh *mesh;
            uint32_t simplex;
        };
        struct {
            const rw_vector *corners;
            int corner_count;
        };
    };
} rw_convex;

/// m. How far a half-space's bounds reach, which is past any body.
#define RW_ENDLESS 1e7f

RW_INLINE void rw_make_simplex(const rw_mesh *mesh, uint32_t simplex, rw_convex *convex)
{
    convex->kind = RW_CONVEX_SIMPLEX;
    convex->radius = 0;
    convex->inner_radius = RW_ENDLESS;
    convex->mesh = mesh;
    convex->simplex = simplex;
}

/// The axis of the largest component, and so of the facet of a box that looks most that way.
RW_INLINE int rw_longest_axis(rw_vector v)
{
    int axis = 0;
    float longest = fabsf(v.c[0]);
    RW_EACH (i, RW_DIM - 1) {
        axis = fabsf(v.c[i + 1]) > longest ? i + 1 : axis;
        longest = rw_max(fabsf(v.c[i + 1]), longest);
    }
    return axis;
}

/// The point of a box that is nearest to a point, both in the box's frame.
RW_INLINE rw_vector rw_box_clamp(rw_vector half_extents, rw_vector point)
{
    RW_EACH_AXIS (i)
        point.c[i] = rw_clamp(point.c[i], -half_extents.c[i], half_extents.c[i]);
    return point;
}

/// As rw_support, for a cylinder, a hull, a simplex or corners.
rw_vector rw_farthest_corner(const rw_convex *convex, rw_vector direction);

/// A point of the core that lies farthest in a direction, in its own frame. Not for a half-space.
RW_INLINE rw_vector rw_support(const rw_convex *convex, rw_vector direction)
{
    rw_vector point = {0};
    if (convex->kind > RW_CONVEX_BOX || convex->kind == RW_CONVEX_CYLINDER)
        return rw_farthest_corner(convex, direction);
    if (convex->kind == RW_CONVEX_BOX)
        RW_EACH_AXIS (i)
            point.c[i] = copysignf(convex->half_extents.c[i], direction.c[i]);
    else if (convex->kind == RW_CONVEX_CAPSULE)
        point.c[1] = copysignf(convex->half_length, direction.c[1]);
    return point;
}

/// The same in the frame in which it has this pose.
RW_INLINE rw_vector rw_posed_support(const rw_convex *convex, const rw_pose *pose,
                                     rw_vector direction)
{
    return rw_to_world(pose, rw_support(convex, rw_unrotate(&pose->frame, direction)));
}

/// The part of a vector in a cylinder's frame that is at right angles to its axis.
RW_INLINE rw_vector rw_radial(rw_vector v)
{
    v.c[1] = 0;
    return v;
}

/// The radius on which a piece rolls where it has this normal. A cylinder on its cap has none.
RW_INLINE float rw_rolling_radius(const rw_convex *convex, const rw_frame *frame, rw_vector normal)
{
    bool lies = convex->kind == RW_CONVEX_CYLINDER &&
                fabsf(rw_dot(frame->axes[1], normal)) < (float)M_SQRT1_2;
    return lies ? convex->rim_radius : convex->radius;
}

enum {
    RW_RIM_CORNERS = 2 * (RW_DIM - 1)
};

/// One of the points that stand for the rim of a cylinder's cap: the ends of axes at right angles.
/// The first is the farthest in the direction, which also picks the cap.
rw_vector rw_rim_corner(const rw_convex *cylinder, rw_vector direction, int index);

rw_bounds rw_convex_bounds(const rw_convex *convex, const rw_pose *pose);

/// Holds a facet of a piece that stores none.
typedef struct rw_facet_buffer {
    rw_facet facet;
    rw_vector corners[RW_EVEN_BLADES];
    uint32_t corner_sides[RW_EVEN_BLADES];
    rw_hyperplane sides[2 * RW_DIM];
} rw_facet_buffer;

/// Of the facets that hold a point of the surface, the one that looks most in a direction.
/// Not for a half-space or a cylinder.
const rw_facet *rw_facet_at(const rw_convex *convex, rw_vector point, rw_vector direction,
                            rw_facet_buffer *buffer);

/// A facet that has been picked, and not yet laid out.
typedef struct rw_facet_key {
    rw_hyperplane plane;
    uint32_t index; ///< in a hull
} rw_facet_key;

/// The facet whose plane a point is highest over, of a box, a hull or a simplex. For a cylinder it
/// is the nearer cap.
rw_facet_key rw_facet_under(const rw_convex *convex, rw_vector point);

const rw_facet *rw_facet_of(const rw_convex *convex, const rw_facet_key *key,
                            rw_facet_buffer *buffer);

#endif
