/// A convex polytope's true vertices and facets, with coplanar simplices merged.
#ifndef RW_SHAPES_HULL_MERGE_H
#define RW_SHAPES_HULL_MERGE_H

#include "shapes/incidence.h"
#include "shapes/triangulation.h"

typedef struct rw_hull_faces {
    RW_ARRAY(rw_vector) vertices;
    RW_ARRAY(rw_vector) normals; ///< of the facets: outward, and of length 1
    rw_incidence facets;         ///< a row for each, of its vertices
} rw_hull_faces;

/// The mean of the points, which is inside.
rw_vector rw_inner_point(const rw_triangulation *triangulation);

/// Refuses a hull that is past the limits. Free the lattice either way.
rw_status rw_merge_facets(const rw_triangulation *triangulation, rw_hull_faces *faces,
                          rw_error *error);

/// That of a cube, which has too many simplices to go by way of them.
rw_hull_faces rw_cube_faces(float half_extent);

void rw_hull_faces_free(rw_hull_faces *faces);

#endif
