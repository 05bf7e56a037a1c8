/// A world's shapes. Bodies that have equal shapes share one.
#ifndef RW_SHAPES_STORE_H
#define RW_SHAPES_STORE_H

#include "shapes/shape.h"

#include "core/tables.h"

/// All zeros is an empty store.
typedef struct rw_shapes {
    RW_POOL(rw_shape *) all;
    rw_map by_hash;
    rw_map by_array; ///< those whose definition has one, by its address
} rw_shapes;

/// Checks a definition and finds or makes its shape, which has then one more user. One that was
/// read back from a shape of the store is known at once, whatever its size.
rw_status rw_shapes_acquire(rw_shapes *shapes, const rw_tables *tables, const rw_shape_def *def,
                            rw_shape **shape, rw_error *error);

/// Exchanges a shape that was acquired for one whose mass is spread as given, unless that is
/// refused.
rw_status rw_shapes_distribute(rw_shapes *shapes, const rw_mass_def *def, float mass,
                               rw_shape **shape, rw_error *error);

void rw_shapes_release(rw_shapes *shapes, rw_shape *shape);

void rw_shapes_free(rw_shapes *shapes);

/// NULL unless that part of the shape is a hull or a polytope.
const rw_polyhedron *rw_shape_polyhedron(const rw_shape *shape, uint32_t part);

#endif
