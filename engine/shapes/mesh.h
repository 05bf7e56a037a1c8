/// Surfaces of simplices, which know their neighbours.
#ifndef RW_SHAPES_MESH_H
#define RW_SHAPES_MESH_H

#include "shapes/convex.h"
#include "shapes/precise.h"

#include "core/memory.h"
#include "rotorwire/shape.h"

/// Equal points are welded, and simplices without area left out.
struct rw_mesh {
    RW_ARRAY(rw_vector) points;
    rw_indices corners;          ///< n points a simplex
    RW_ARRAY(rw_vector) normals; ///< one a simplex, of length 1, to either side
    uint32_t *stars;             ///< point after point, the simplices that have it
    uint32_t *star_starts;       ///< where each point's run begins, and the end
};

/// Takes a checked mesh or height field.
rw_mesh *rw_mesh_make(const rw_shape_def *def);

/// Takes NULL too.
void rw_mesh_free(rw_mesh *mesh);

RW_INLINE const uint32_t *rw_simplex_indices(const rw_mesh *mesh, uint32_t simplex)
{
    return &mesh->corners.items[(size_t)simplex * RW_DIM];
}

RW_INLINE rw_vector rw_simplex_corner(const rw_mesh *mesh, uint32_t simplex, int corner)
{
    return mesh->points.items[rw_simplex_indices(mesh, simplex)[corner]];
}

/// Spans the edges from corner 0. Returns false for a simplex without area.
bool rw_span_simplex(const rw_mesh *mesh, uint32_t simplex, rw_span *span);

#endif
