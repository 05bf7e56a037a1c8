/// Convex hulls, in the form that collisions need.
#ifndef RW_SHAPES_HULL_H
#define RW_SHAPES_HULL_H

#include "algebra/bounds.h"
#include "algebra/four.h"
#include "algebra/frame.h"
#include "shapes/facet.h"
#include "shapes/hull_merge.h"

#include "rotorwire/shape.h"

/// Four vertices or four planes, side by side. The last block of a list repeats its last item.
typedef struct rw_hull_block {
    rw_four c[RW_DIM];
    rw_four offset;
} rw_hull_block;

/// All but the outline is counted from the centre that it was made with.
typedef struct rw_hull {
    uint32_t vertex_count, facet_count;
    rw_vector *vertices;
    rw_facet *facets;
    rw_hull_block *vertex_blocks, *facet_blocks;
    float inner_radius, outer_radius;
    rw_polyhedron outline;
} rw_hull;

rw_hull *rw_hull_make(const rw_hull_faces *faces, rw_vector centre);

/// Takes NULL too.
void rw_hull_free(rw_hull *hull);

uint32_t rw_farthest_vertex(const rw_hull *hull, rw_vector direction);

/// The facet whose plane a point is highest over.
uint32_t rw_highest_facet(const rw_hull *hull, rw_vector point);

/// The same for all of another hull. It takes time for each facet and each of the other's vertices.
uint32_t rw_separating_facet(const rw_hull *hull, const rw_hull *other, const rw_pose *pose);

rw_bounds rw_hull_bounds(const rw_hull *hull, const rw_pose *pose);

#endif
