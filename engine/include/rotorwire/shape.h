/// The shapes of rigid bodies.
#ifndef ROTORWIRE_SHAPE_H
#define ROTORWIRE_SHAPE_H

#include <stdint.h>

#include "rotorwire/limits.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum rw_shape_kind {
    RW_BALL,
    RW_BOX,
    RW_HALF_SPACE,   ///< all that lies behind the plane through the body's position; static only
    RW_CAPSULE,      ///< all within a radius of a segment along y
    RW_HULL,         ///< the convex hull of points
    RW_POLYTOPE,     ///< a regular one, centred on the origin
    RW_COMPOUND,     ///< convex parts that move as one
    RW_MESH,         ///< a surface of simplices, solid from both sides; static only
    RW_HEIGHT_FIELD, ///< a mesh over a grid that is centred on the origin; static only
    RW_CYLINDER,     ///< a ball of n - 1 dimensions, drawn out along y; in 2D a rectangle
} rw_shape_kind;

typedef struct rw_part_def rw_part_def;

/// A shape in its body's frame. The world copies what it points to. In one that is read back, that
/// belongs to the world, and lasts while a body has the shape.
typedef struct rw_shape_def {
    rw_shape_kind kind;
    union {
        struct {
            float radius;
        } ball;
        struct {
            float half_extents[RW_MAX_DIMENSION];
        } box;
        struct {
            float normal[RW_MAX_DIMENSION]; ///< of any length but zero
        } half_space;
        struct {
            float radius;
            float half_length; ///< of the segment; may be 0
        } capsule;
        struct {
            float radius, half_length;
        } cylinder;
        struct {
            const float *points; ///< n floats each, in any order; repeated and inner ones are fine
            uint32_t point_count;
        } hull;
        struct {
            /// "simplex", "cube" or "orthoplex"; in 3D also "dodecahedron" or "icosahedron"; in 4D
            /// also "24-cell", "120-cell" or "600-cell".
            const char *name;
            float edge;
        } polytope;
        struct {
            const rw_part_def *parts;
            uint32_t part_count;
        } compound;
        struct {
            const float *points;       ///< n floats each
            const uint32_t *simplices; ///< n indices of points each, in either winding
            uint32_t point_count, simplex_count;
        } mesh;
        struct {
            const float *heights;                  ///< y of each sample; x runs fastest
            uint32_t counts[RW_MAX_DIMENSION - 1]; ///< of samples along x, z, w, ...
            float spacing[RW_MAX_DIMENSION - 1];
        } height_field;
    };
} rw_shape_def;

/// A piece of a compound. Where parts overlap, the volume counts once for each.
struct rw_part_def {
    rw_shape_def shape; ///< a ball, a box, a capsule, a cylinder, a hull or a polytope
    float position[RW_MAX_DIMENSION];
    float rotor[RW_MAX_ROTOR];    ///< within 2% of a rotation, or all zeros for none
    const char *layer, *material; ///< NULL or "" is the body's
};

/// A hull or a polytope as it collides, in its own frame: all x with normal . x <= offset.
typedef struct rw_polyhedron {
    uint32_t vertex_count, facet_count, edge_count;
    const float *vertices; ///< n floats each
    const float *normals;  ///< n floats a facet, of length 1
    const float *offsets;  ///< one a facet
    const uint32_t
        *facet_starts; ///< where each facet's run of `facet_vertices` begins, and the end
    const uint32_t *facet_vertices;
    const uint32_t *edges; ///< two vertex indices each
} rw_polyhedron;

#ifdef __cplusplus
}
#endif

#endif
