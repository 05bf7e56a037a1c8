#include "shapes/convex.h"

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
    case RW_CONVEX_HALF_SPACE:
        return half_space_bounds(convex->normal, pose);
    default:
        return rw_bounds_around(pose->origin, rw_uniform(convex->radius));
    }
}
