/// The boundary of a convex hull, cut into simplices. This is all that Qhull is asked for.
#ifndef RW_SHAPES_TRIANGULATION_H
#define RW_SHAPES_TRIANGULATION_H

#include "algebra/vector.h"

#include "core/memory.h"
#include "rotorwire/error.h"

typedef struct rw_triangulation {
    /// The vertices of the hull, and maybe other points on its boundary, in the order given.
    RW_ARRAY(rw_vector) points;
    rw_indices simplices; ///< n ascending indices each; some may have no area
    float thickness;      ///< at least the least width of the hull, and not far above it
} rw_triangulation;

/// Takes n floats a point. Refuses points that lie flat, and a hull that is past the limits.
rw_status rw_triangulate(const float *points, uint32_t count, rw_triangulation *triangulation,
                         rw_error *error);

void rw_triangulation_free(rw_triangulation *triangulation);

/// The refusal of a hull with too many vertices, or else too many facets.
rw_status rw_refuse_large_hull(bool vertices, rw_error *error);

#endif
