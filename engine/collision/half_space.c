#include "collision/cases.h"

#include "shapes/hull.h"

/// The corners of the lowest facet, from the lowest one up each edge that stays near enough.
static int list_box_corners(const rw_convex *box, const rw_pose *pose, rw_vector normal,
                            rw_vector slopes, float margin, rw_manifold_point *points)
{
    int count = 1, axis = rw_longest_axis(slopes);
    for (int k = 0; k < RW_DIM - 1; k++) {
        int i = k + (k >= axis);
        float length = copysignf(2 * box->half_extents.c[i], slopes.c[i]);
        float height = length * slopes.c[i];
        rw_vector step =
            rw_add_scaled(rw_scale(pose->frame.axes[i], length), normal, -0.5f * height);
        for (int p = 0, before = count; p < before; p++)
            if (points[p].separation + height <= margin)
                points[count++] = (rw_manifold_point){rw_add(points[p].position, step),
                                                      points[p].separation + height};
    }
    return count;
}

void rw_collide_half_space(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b,
                           const rw_pose *pose_b, float margin, rw_manifold *manifold)
{
    rw_vector normal = manifold->normal = rw_rotate(&pose_a->frame, a->normal);
    rw_vector slopes = rw_unrotate(&pose_b->frame, normal);
    rw_vector lowest = rw_support(b, rw_negate(slopes));
    float level = rw_dot(rw_sub(pose_b->origin, pose_a->origin), normal) - b->radius;
    manifold->separation = level + rw_dot(lowest, slopes);
    manifold->count = 0;
    if (manifold->separation > margin)
        return;
    rw_vector ends[2] = {lowest, rw_negate(lowest)};
    const rw_vector *corners = b->kind == RW_CONVEX_HULL ? b->hull->vertices : ends;
    uint32_t corner_count = b->kind == RW_CONVEX_HULL  ? b->hull->vertex_count
                            : b->kind == RW_CONVEX_BOX ? 1
                                                       : 2;
    rw_manifold_point points[RW_MAX_CORNERS];
    int count = 0;
    for (uint32_t k = 0; k < corner_count; k++) {
        float separation = level + rw_dot(corners[k], slopes);
        if (separation > margin ||
            (count >= RW_MAX_CORNERS - 1 && separation > manifold->separation))
            continue; // the last place is kept for the lowest
        count -= count == RW_MAX_CORNERS;
        points[count++] = (rw_manifold_point){
            rw_add_scaled(rw_to_world(pose_b, corners[k]), normal, -b->radius - 0.5f * separation),
            separation};
    }
    if (b->kind == RW_CONVEX_BOX && count > 0)
        count = list_box_corners(b, pose_b, normal, slopes, margin, points);
    rw_manifold_reduce(manifold, points, count);
}
