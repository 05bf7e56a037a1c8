#include "collision/cases.h"

#include "collision/clip.h"
#include "collision/distance.h"

/// Where b's core passes the ends of a's, or ends itself: these hold two that lie side by side.
static void add_ends(const rw_convex_pair *pair, float margin, rw_manifold *manifold)
{
    const rw_convex *a = pair->a, *b = pair->b;
    rw_vector centre = pair->pose.origin, along = pair->pose.frame.axes[1];
    if (fabsf(along.c[1]) < 0.9f)
        return;
    for (int end = -1; end <= 1; end += 2) {
        float travel = ((float)end * a->half_length - centre.c[1]) / along.c[1];
        rw_vector on_b =
            rw_add_scaled(centre, along, rw_clamp(travel, -b->half_length, b->half_length));
        rw_vector on_a = rw_scale(rw_axis(1), rw_clamp(on_b.c[1], -a->half_length, a->half_length));
        rw_vector apart = rw_sub(on_b, on_a);
        float radii = a->radius + b->radius, height = rw_dot(apart, manifold->normal);
        float tolerance = rw_contact_tolerance(a, b);
        rw_gap gap = {height - radii, manifold->normal,
                      rw_add_scaled(on_a, manifold->normal, a->radius)};
        if (gap.distance <= margin && rw_length(apart) - height < 0.1f * tolerance &&
            (manifold->count == 0 ||
             rw_length(rw_reject(rw_sub(gap.point, manifold->points[0].position), gap.normal)) >
                 tolerance))
            rw_manifold_add_gap(manifold, &gap);
    }
}

/// Two segments have their nearest points in closed form, unless they are parallel or cross.
static rw_gap gap_between(const rw_convex_pair *pair, float margin)
{
    rw_vector centre = pair->pose.origin, along = pair->pose.frame.axes[1], across = along;
    across.c[1] = 0;
    float square = rw_dot(across, across), own = pair->a->half_length, other = pair->b->half_length;
    if (square > 1e-4f) {
        float travel = rw_clamp(-rw_dot(centre, across) / square, -other, other);
        rw_vector on_a = {0};
        on_a.c[1] = rw_clamp(centre.c[1] + travel * along.c[1], -own, own);
        rw_vector apart = rw_sub(centre, on_a);
        apart = rw_add_scaled(apart, along, rw_clamp(-rw_dot(apart, along), -other, other));
        float distance = rw_length(apart);
        if (distance > 0.02f * (own + other)) { // or rounding would show in the direction
            rw_vector normal = rw_scale(apart, 1 / distance);
            return (rw_gap){distance - pair->a->radius - pair->b->radius, normal,
                            rw_add_scaled(on_a, normal, pair->a->radius)};
        }
    }
    return rw_pair_gap(pair, rw_normalize(centre), margin);
}

void rw_collide_capsules(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b,
                         const rw_pose *pose_b, float margin, rw_manifold *manifold)
{
    rw_convex_pair pair = rw_make_convex_pair(a, pose_a, b, pose_b);
    rw_gap gap = gap_between(&pair, margin);
    manifold->normal = gap.normal;
    manifold->separation = gap.distance;
    manifold->count = 0;
    if (gap.distance <= margin) {
        add_ends(&pair, margin, manifold);
        float least = INFINITY;
        for (int k = 0; k < manifold->count; k++)
            least = rw_min(least, manifold->points[k].separation);
        if (least > gap.distance + 0.1f * rw_contact_tolerance(a, b))
            rw_manifold_add_gap(manifold, &gap);
    }
    rw_manifold_to_world(manifold, pose_a);
}
