#include "shapes/convex.h"

#include "shapes/hull.h"
#include "shapes/mesh.h"

static rw_vector simplex_support(const rw_mesh *mesh, uint32_t simplex, rw_vector direction)
{
    rw_vector best = rw_simplex_corner(mesh, simplex, 0);
    RW_EACH (k, RW_DIM - 1) {
        rw_vector corner = rw_simplex_corner(mesh, simplex, k + 1);
        if (rw_dot(rw_sub(corner, best), direction) > 0)
            best = corner;
    }
    return best;
}

static rw_vector farthest_corner(const rw_vector *corners, int count, rw_vector direction)
{
    const rw_vector *farthest = corners;
    for (int k = 1; k < count; k++)
        if (rw_dot(rw_sub(corners[k], *farthest), direction) > 0)
            farthest = &corners[k];
    return *farthest;
}

rw_vector rw_farthest_corner(const rw_convex *convex, rw_vector direction)
{
    switch (convex->kind) {
    case RW_CONVEX_HULL:
        return convex->hull->vertices[rw_farthest_vertex(convex->hull, direction)];
    case RW_CONVEX_SIMPLEX:
        return simplex_support(convex->mesh, convex->simplex, direction);
    case RW_CONVEX_CORNERS:
        return farthest_corner(convex->corners, convex->corner_count, direction);
    default:
        return (rw_vector){0};
    }
}

static rw_bounds simplex_bounds(const rw_mesh *mesh, uint32_t simplex, const rw_pose *pose)
{
    rw_bounds bounds = {rw_uniform(INFINITY), rw_uniform(-INFINITY)};
    for (int k = 0; k < RW_DIM; k++) {
        rw_vector corner = rw_to_world(pose, rw_simplex_corner(mesh, simplex, k));
        bounds = rw_bounds_union(bounds, (rw_bounds){corner, corner});
    }
    return bounds;
}

static rw_bounds capsule_bounds(const rw_convex *capsule, const rw_pose *pose)
{
    rw_vector reach;
    RW_EACH_AXIS (i)
        reach.c[i] = capsule->half_length * fabsf(pose->frame.axes[1].c[i]) + capsule->radius;
    return rw_bounds_around(pose->origin, reach);
}

static rw_bounds box_bounds(rw_vector half_extents, const rw_pose *pose)
{
    rw_vector reach = {0};
    RW_EACH_AXIS (j)
        RW_EACH_AXIS (i)
            reach.c[i] += half_extents.c[j] * fabsf(pose->frame.axes[j].c[i]);
    return rw_bounds_around(pose->origin, reach);
}

/// Only a half-space that faces along an axis has an end.
static rw_bounds half_space_bounds(rw_vector normal, const rw_pose *pose)
{
    rw_bounds bounds = rw_bounds_around((rw_vector){0}, rw_uniform(RW_ENDLESS));
    normal = rw_rotate(&pose->frame, normal);
    int axes = 0, axis = 0;
    for (int i = 0; i < RW_DIM; i++) {
        if (normal.c[i] != 0) {
            axes++;
            axis = i;
        }
    }
    if (axes == 1)
        (normal.c[axis] > 0 ? &bounds.high : &bounds.low)->c[axis] = pose->origin.c[axis];
    return bounds;
}

rw_bounds rw_convex_bounds(const rw_convex *convex, const rw_pose *pose)
{
    switch (convex->kind) {
    case RW_CONVEX_BOX:
        return box_bounds(convex->half_extents, pose);
    case RW_CONVEX_CAPSULE:
        return capsule_bounds(convex, pose);
    case RW_CONVEX_HULL:
        return rw_hull_bounds(convex->hull, pose);
    case RW_CONVEX_SIMPLEX:
        return simplex_bounds(convex->mesh, convex->simplex, pose);
    case RW_CONVEX_HALF_SPACE:
        return half_space_bounds(convex->normal, pose);
    default:
        return rw_bounds_around(pose->origin, rw_uniform(convex->radius));
    }
}
