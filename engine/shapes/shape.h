/// A shape, checked and measured.
#ifndef RW_SHAPES_SHAPE_H
#define RW_SHAPES_SHAPE_H

#include "shapes/convex.h"

#include "core/memory.h"
#include "rotorwire/body.h"

typedef struct rw_part {
    rw_convex convex;
    bool placed;              ///< otherwise its pose is the shape's
    bool turned;              ///< otherwise its axes are the shape's
    uint16_t layer, material; ///< one more than their indices, or 0 for the body's
    rw_pose pose;
} rw_part;

/// Takes the pose of a shape to that of one of its parts.
RW_INLINE void rw_go_to_part(rw_pose *pose, const rw_part *part)
{
    if (!part->placed)
        return;
    if (part->turned)
        *pose = rw_compose(pose, &part->pose);
    else
        pose->origin = rw_to_world(pose, part->pose.origin);
}

typedef struct rw_shape {
    const rw_part *parts;
    uint32_t part_count;
    float outer_radius;  ///< of its farthest point from the centre of mass
    float turn_radius;   ///< how far a turn by one radian can move its outline: 0 for a ball
    rw_vector extents;   ///< of its parts' cores from the centre of mass, if it has them
    float inner_radius;  ///< of a ball that fits inside, about the centre of mass; may be 0
    bool swept_by_parts; ///< no such ball stands for it, and that radius is its thinnest part's
    bool mixed;          ///< some part has a layer or a material of its own
    bool has_extents;
    bool is_wheel;    ///< it has a cylinder, and no part with corners
    bool static_only; ///< it has no finite volume, and so no mass
    bool isotropic;   ///< its moments are all equal
    bool skewed;      ///< its principal axes are not its own
    rw_vector centre; ///< of mass
    /// The principal axes, a right-handed frame, and the inertia of 1 kg in each of their planes.
    rw_frame principal;
    rw_bivector moments;
    rw_vector variances; ///< the mean square of each coordinate along them
    double volume;
    rw_shape_def def;          ///< as it was given; what it points to belongs to the shape
    uint64_t hash;             ///< of the definition
    rw_hull *hull;             ///< of a hull or a polytope
    rw_mesh *mesh;             ///< of a mesh or a height field
    struct rw_shape **members; ///< of a compound: the shape of each part, and then NULL
    /// A shape whose mass is spread as a body gave it shares all else with this one. Otherwise
    /// NULL.
    struct rw_shape *uniform;
    rw_mass_def distribution; ///< as it reads back
    uint32_t users;
    uint32_t slot; ///< in the store
} rw_shape;

/// The same for shapes that differ only in how their mass is spread.
RW_INLINE const rw_shape *rw_geometry_of(const rw_shape *shape)
{
    return shape->uniform ? shape->uniform : shape;
}

#endif
