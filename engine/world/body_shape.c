/// What a body's shape has beyond its definition.
#include "world/world.h"

static const rw_shape *shape_of(const rw_world *world, uint32_t id)
{
    uint32_t slot = rw_directory_find(&world->bodies.by_id, id);
    return slot != RW_NONE ? rw_body_at(world, slot)->shape : NULL;
}

uint64_t rw_world_shape_hash(const rw_world *world, uint32_t id)
{
    const rw_shape *shape = shape_of(world, id);
    return shape ? shape->hash : 0;
}

const rw_polyhedron *rw_world_polyhedron(const rw_world *world, uint32_t id, uint32_t part)
{
    const rw_shape *shape = shape_of(world, id);
    return shape ? rw_shape_polyhedron(shape, part) : NULL;
}
