#include "shapes/store.h"

#include "core/check.h"

#include "shapes/build.h"
#include "shapes/definition.h"
#include "shapes/distribution.h"
#include "shapes/hull.h"
#include "shapes/mesh.h"

/// The address of the first array that a definition points to, or 0.
static uintptr_t array_of(const rw_shape_def *def)
{
    switch (def->kind) {
    case RW_HULL:
        return (uintptr_t)def->hull.points;
    case RW_COMPOUND:
        return (uintptr_t)def->compound.parts;
    case RW_MESH:
        return (uintptr_t)def->mesh.points;
    case RW_HEIGHT_FIELD:
        return (uintptr_t)def->height_field.heights;
    default:
        return 0;
    }
}

/// For two of one kind that have the same first array.
static bool have_same_rest(const rw_shape_def *a, const rw_shape_def *b)
{
    if (a->kind == RW_HULL)
        return a->hull.point_count == b->hull.point_count;
    if (a->kind == RW_COMPOUND)
        return a->compound.part_count == b->compound.part_count;
    if (a->kind == RW_MESH)
        return a->mesh.simplices == b->mesh.simplices &&
               a->mesh.point_count == b->mesh.point_count &&
               a->mesh.simplex_count == b->mesh.simplex_count;
    for (int k = 0; k < RW_DIM - 1; k++)
        if (a->height_field.counts[k] != b->height_field.counts[k] ||
            a->height_field.spacing[k] != b->height_field.spacing[k])
            return false;
    return true;
}

/// The slot of the shape that `def` was read from, or RW_NONE. A shape's arrays never change.
static uint32_t find_read_back(const rw_shapes *shapes, const rw_shape_def *def)
{
    uint32_t slot = array_of(def) ? rw_map_get(&shapes->by_array, array_of(def)) : RW_NONE;
    if (slot == RW_NONE)
        return RW_NONE;
    const rw_shape_def *own = &shapes->all.items[slot]->def;
    return own->kind == def->kind && have_same_rest(own, def) ? slot : RW_NONE;
}

static void free_shape(rw_shape *shape)
{
    if (shape->uniform) {
        rw_free((void *)shape->distribution.inertia);
    } else {
        rw_free_shape_def(&shape->def);
        rw_hull_free(shape->hull);
        rw_mesh_free(shape->mesh);
        rw_free(shape->members);
        rw_free((void *)shape->parts);
    }
    rw_free(shape);
}

/// Frees a shape that is not in the store, and lets go of the members that it has.
static void discard(rw_shapes *shapes, rw_shape *shape)
{
    if (shape->uniform)
        rw_shapes_release(shapes, shape->uniform);
    else
        for (rw_shape **member = shape->members; member && *member; member++)
            rw_shapes_release(shapes, *member);
    free_shape(shape);
}

static rw_status acquire_members(rw_shapes *shapes, const rw_tables *tables, rw_shape *compound,
                                 rw_error *error)
{
    rw_part_def *parts = (rw_part_def *)compound->def.compound.parts; // its own copy
    uint32_t count = compound->def.compound.part_count;
    rw_shape **members = compound->members = rw_allocate((count + 1) * sizeof(rw_shape *));
    for (uint32_t k = 0; k < count; k++) {
        RW_TRY(rw_blame_part(rw_shapes_acquire(shapes, tables, &parts[k].shape, &members[k], error),
                             k, error));
        parts[k].shape = members[k]->def;
    }
    return RW_OK;
}

static void insert(rw_shapes *shapes, rw_shape *shape)
{
    shape->slot = rw_pool_alloc(&shapes->all);
    shapes->all.items[shape->slot] = shape;
    rw_map_set(&shapes->by_hash, shape->hash, shape->slot);
}

static rw_status add_shape(rw_shapes *shapes, const rw_tables *tables, const rw_shape_def *def,
                           uint64_t hash, rw_error *error)
{
    rw_shape *shape = rw_allocate(sizeof *shape);
    shape->def = rw_copy_shape_def(def);
    shape->hash = hash;
    rw_status status =
        def->kind == RW_COMPOUND ? acquire_members(shapes, tables, shape, error) : RW_OK;
    if (status == RW_OK)
        status = rw_build_shape(shape, tables, error);
    if (status != RW_OK) {
        discard(shapes, shape);
        return status;
    }
    insert(shapes, shape);
    if (array_of(&shape->def))
        rw_map_set(&shapes->by_array, array_of(&shape->def), shape->slot);
    return RW_OK;
}

rw_status rw_shapes_acquire(rw_shapes *shapes, const rw_tables *tables, const rw_shape_def *def,
                            rw_shape **shape, rw_error *error)
{
    uint32_t slot = find_read_back(shapes, def);
    if (slot == RW_NONE) {
        uint64_t hash = 0;
        RW_TRY(rw_check_shape_def(def, tables, &hash, error));
        if (rw_map_get(&shapes->by_hash, hash) == RW_NONE)
            RW_TRY(add_shape(shapes, tables, def, hash, error));
        slot = rw_map_get(&shapes->by_hash, hash);
    }
    *shape = shapes->all.items[slot];
    (*shape)->users++;
    return RW_OK;
}

rw_status rw_shapes_distribute(rw_shapes *shapes, const rw_mass_def *def, float mass,
                               rw_shape **shape, rw_error *error)
{
    if (!def->has_center && def->inertia_count == 0)
        return RW_OK;
    rw_shape made = **shape;
    made.uniform = *shape;
    made.users = 0;
    RW_TRY(rw_distribute_mass(&made, def, mass, error));
    uint32_t slot = rw_map_get(&shapes->by_hash, made.hash);
    if (slot == RW_NONE) {
        insert(shapes, *shape = rw_copy(&made, sizeof made));
    } else {
        rw_free((void *)made.distribution.inertia);
        rw_shapes_release(shapes, made.uniform);
        *shape = shapes->all.items[slot];
    }
    (*shape)->users++;
    return RW_OK;
}

void rw_shapes_release(rw_shapes *shapes, rw_shape *shape)
{
    if (--shape->users > 0)
        return;
    rw_map_remove(&shapes->by_hash, shape->hash);
    if (array_of(&shape->def) && !shape->uniform)
        rw_map_remove(&shapes->by_array, array_of(&shape->def));
    shapes->all.items[shape->slot] = NULL;
    rw_pool_release(&shapes->all, shape->slot);
    discard(shapes, shape);
}

void rw_shapes_free(rw_shapes *shapes)
{
    for (uint32_t slot = 0; slot < shapes->all.count; slot++)
        if (shapes->all.items[slot])
            free_shape(shapes->all.items[slot]);
    rw_pool_free(&shapes->all);
    rw_map_free(&shapes->by_hash);
    rw_map_free(&shapes->by_array);
}

const rw_polyhedron *rw_shape_polyhedron(const rw_shape *shape, uint32_t part)
{
    if (part >= shape->part_count)
        return NULL;
    const rw_hull *hull = shape->members ? shape->members[part]->hull : shape->hull;
    return hull ? &hull->outline : NULL;
}
