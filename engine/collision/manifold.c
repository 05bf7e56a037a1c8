#include "collision/manifold.h"

#include "shapes/reduce_points.h"

void rw_manifold_reduce(rw_manifold *manifold, const rw_manifold_point *points, int count)
{
    if (count <= RW_MAX_POINTS) {
        for (int k = 0; k < count; k++)
            manifold->points[k] = points[k];
        manifold->count = count;
        return;
    }
    rw_vector positions[RW_MAX_CORNERS];
    int deepest = 0, chosen[RW_MAX_POINTS];
    for (int k = 0; k < count; k++) {
        positions[k] = points[k].position;
        deepest = points[k].separation < points[deepest].separation ? k : deepest;
    }
    manifold->count =
        rw_reduce_points(positions, count, manifold->normal, deepest, RW_MAX_POINTS, chosen);
    for (int k = 0; k < manifold->count; k++)
        manifold->points[k] = points[chosen[k]];
}

void rw_manifold_add_gap(rw_manifold *manifold, const rw_gap *gap)
{
    rw_vector position = rw_add_scaled(gap->point, gap->normal, 0.5f * gap->distance);
    int slot = manifold->count;
    float nearest = INFINITY;
    for (int k = 0; k < RW_MAX_POINTS && manifold->count == RW_MAX_POINTS; k++) {
        float distance = rw_length(rw_sub(manifold->points[k].position, position));
        slot = k == 0 || distance < nearest ? k : slot;
        nearest = rw_min(distance, nearest);
    }
    manifold->count += slot == manifold->count;
    manifold->points[slot] = (rw_manifold_point){position, gap->distance};
}

void rw_manifold_to_world(rw_manifold *manifold, const rw_pose *pose)
{
    manifold->normal = rw_rotate(&pose->frame, manifold->normal);
    for (int k = 0; k < manifold->count; k++)
        manifold->points[k].position = rw_to_world(pose, manifold->points[k].position);
}
