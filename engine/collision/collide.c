#include "collision/collide.h"

#include "collision/cases.h"
#include "collision/distance.h"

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

static void collide_with_ball(const rw_convex *a, const rw_pose *pose, rw_vector centre,
                              float radius, float margin, rw_manifold *manifold)
{
    if (a->kind == RW_CONVEX_BALL) {
        rw_vector offset = rw_sub(centre, pose->origin);
        touch_ball(rw_normalize(offset), rw_length(offset) - a->radius, centre, radius, margin,
                   manifold);
    } else {
        rw_gap gap = rw_gap_to_point(a, pose, centre, margin + radius);
        touch_ball(gap.normal, gap.distance, centre, radius, margin, manifold);
    }
}

/// The kind of a is not before that of b, except that a capsule comes with a cylinder for b.
RW_INLINE void collide_in_order(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b,
                                const rw_pose *pose_b, float margin, rw_manifold *manifold)
{
    if (b->kind == RW_CONVEX_BALL && a->kind != RW_CONVEX_SIMPLEX)
        collide_with_ball(a, pose_a, pose_b->origin, b->radius, margin, manifold);
    else if (a->kind == RW_CONVEX_BOX && b->kind == RW_CONVEX_BOX)
        rw_collide_boxes(a, pose_a, b, pose_b, margin, manifold);
    else if (RW_DIM > 2 && b->kind == RW_CONVEX_CYLINDER)
        rw_collide_cylinder(a, pose_a, b, pose_b, margin, manifold);
    else if (a->kind == RW_CONVEX_HALF_SPACE)
        rw_collide_half_space(a, pose_a, b, pose_b, margin, manifold);
    else if (a->kind == RW_CONVEX_CAPSULE)
        rw_collide_capsules(a, pose_a, b, pose_b, margin, manifold);
    else
        rw_collide_facets(a, pose_a, b, pose_b, margin, manifold);
}

void rw_collide(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b,
                const rw_pose *pose_b, float margin, rw_manifold *manifold)
{
    bool is_exception =
        (1 << a->kind | 1 << b->kind) == (1 << RW_CONVEX_CAPSULE | 1 << RW_CONVEX_CYLINDER);
    if ((a->kind >= b->kind) != is_exception) {
        collide_in_order(a, pose_a, b, pose_b, margin, manifold);
    } else {
        collide_in_order(b, pose_b, a, pose_a, margin, manifold);
        manifold->normal = rw_negate(manifold->normal);
    }
}
