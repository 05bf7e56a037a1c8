#include "collision/collide.h"

#include "collision/boxes.h"
#include "collision/patch.h"

/// The contact of a surface, `distance` from the centre of a ball, with that ball.
RW_INLINE void touch_ball(rw_vector normal, float distance, rw_vector centre, float radius,
                          float margin, rw_manifold *manifold)
{
    float separation = distance - radius;
    manifold->normal = normal;
    manifold->separation = separation;
    manifold->count = separation <= margin;
    manifold->points[0] =
        (rw_manifold_point){rw_add_scaled(centre, normal, -radius - 0.5f * separation), separation};
}

/// The signed distance of a point from a box, and the direction in which it grows.
RW_INLINE float box_distance(rw_vector half_extents, rw_vector point, rw_vector *normal)
{
    rw_vector outside = rw_sub(point, rw_box_clamp(half_extents, point));
    float distance = rw_length(outside);
    if (distance > 1e-12f) {
        *normal = rw_scale(outside, 1 / distance);
        return distance;
    }
    int axis = 1; // up, where facets tie
    RW_EACH_AXIS (i)
        outside.c[i] = fabsf(point.c[i]) - half_extents.c[i];
    RW_EACH_AXIS (i)
        axis = outside.c[i] > outside.c[axis] ? i : axis;
    *normal = rw_scale(rw_axis(axis), point.c[axis] < 0 ? -1.0f : 1.0f);
    return outside.c[axis];
}

static void collide_with_ball(const rw_convex *a, const rw_pose *pose, rw_vector centre,
                              float radius, float margin, rw_manifold *manifold)
{
    rw_vector offset = rw_sub(centre, pose->origin), normal;
    float distance;
    if (a->kind == RW_CONVEX_BALL) {
        normal = rw_normalize(offset);
        distance = rw_length(offset) - a->radius;
    } else if (a->kind == RW_CONVEX_BOX) {
        distance = box_distance(a->half_extents, rw_unrotate(&pose->frame, offset), &normal);
        normal = rw_rotate(&pose->frame, normal);
    } else {
        normal = rw_rotate(&pose->frame, a->normal);
        distance = rw_dot(offset, normal);
    }
    touch_ball(normal, distance, centre, radius, margin, manifold);
}

static void collide_half_space_with_box(const rw_convex *a, const rw_pose *pose_a,
                                        const rw_convex *b, const rw_pose *pose_b, float margin,
                                        rw_manifold *manifold)
{
    rw_vector normal = manifold->normal = rw_rotate(&pose_a->frame, a->normal);
    rw_vector slopes = rw_unrotate(&pose_b->frame, normal);
    float height = rw_dot(rw_sub(pose_b->origin, pose_a->origin), normal);
    manifold->separation = height - rw_box_reach(b->half_extents, slopes);
    manifold->count = 0;
    if (manifold->separation > margin)
        return;
    // The corners of the lowest facet, from the lowest one up each edge that stays near enough.
    rw_vector edges[RW_DIM],
        corner = rw_add_scaled(pose_b->origin, normal, -0.5f * manifold->separation);
    RW_EACH_AXIS (i) {
        edges[i] = rw_scale(pose_b->frame.axes[i], copysignf(b->half_extents.c[i], slopes.c[i]));
        corner = rw_sub(corner, edges[i]);
    }
    rw_manifold_point points[RW_EVEN_BLADES];
    points[0] = (rw_manifold_point){corner, manifold->separation};
    int count = 1, axis = rw_longest_axis(slopes);
    for (int k = 0; k < RW_DIM - 1; k++) {
        int i = k + (k >= axis);
        float rise = 2 * b->half_extents.c[i] * fabsf(slopes.c[i]);
        rw_vector step = rw_add_scaled(rw_scale(edges[i], 2), normal, -0.5f * rise);
        for (int p = 0, before = count; p < before; p++)
            if (points[p].separation + rise <= margin)
                points[count++] = (rw_manifold_point){rw_add(points[p].position, step),
                                                      points[p].separation + rise};
    }
    rw_manifold_choose(manifold, points, count);
}

/// The kind of a is not before that of b.
RW_INLINE void collide_in_order(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b,
                                const rw_pose *pose_b, float margin, rw_manifold *manifold)
{
    if (b->kind == RW_CONVEX_BALL)
        collide_with_ball(a, pose_a, pose_b->origin, b->radius, margin, manifold);
    else if (a->kind == RW_CONVEX_BOX)
        rw_collide_boxes(a, pose_a, b, pose_b, margin, manifold);
    else
        collide_half_space_with_box(a, pose_a, b, pose_b, margin, manifold);
}

void rw_collide(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b,
                const rw_pose *pose_b, float margin, rw_manifold *manifold)
{
    if (a->kind >= b->kind) {
        collide_in_order(a, pose_a, b, pose_b, margin, manifold);
    } else {
        collide_in_order(b, pose_b, a, pose_a, margin, manifold);
        manifold->normal = rw_negate(manifold->normal);
    }
}
