/// Surfaces of simplices, which know their neighbours.
#ifndef RW_SHAPES_MESH_H
#define RW_SHAPES_MESH_H

#include "shapes/facet.h"

#include "core/memory.h"
#include "rotorwire/shape.h"

/// Side k lies opposite corner k. Where two simplices share a side, that is a ridge.
typedef struct rw_simplex {
    rw_hyperplane plane; ///< to either side
    /// The steepest slope against it of those that share a corner. It is infinite unless the
    /// surface is smooth and closed around it, and then what follows the sides means nothing.
    float max_slope;
    rw_hyperplane sides[RW_DIM]; ///< as a facet's
    float ridge_slopes[RW_DIM];  ///< the slope of each neighbour, away from the normal
    float side_margin;           ///< how far its sides can move out and stay over those simplices
    uint32_t owned;              ///< a bit for each ridge whose contacts are not the neighbour's
} rw_simplex;

/// Equal points are welded, and simplices without area left out.
typedef struct rw_mesh {
    RW_ARRAY(rw_vector) points;
    rw_indices corners; ///< n points a simplex
    RW_ARRAY(rw_simplex) simplices;
    uint32_t *stars;       ///< point after point, the simplices that have it
    uint32_t *star_starts; ///< where each point's run begins, and the end
} rw_mesh;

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

#endif
