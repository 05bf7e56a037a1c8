#include "collision/time_of_impact.h"

#include "collision/convex_pair.h"

enum {
    MAX_ADVANCES = 20,
    MAX_PROBES = 6,
};

float rw_time_of_impact(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b,
                        rw_pose pose_b, rw_vector shift, float margin, rw_manifold *manifold)
{
    const float overshoot = 1e-4f; // m, so that the approach ends without a margin too
    rw_vector start = pose_b.origin;
    float fraction = 0;
    // Shapes that are within the margin and have no points only graze each other.
    for (int i = 0; i < MAX_ADVANCES && manifold->count == 0 && manifold->separation > margin;
         i++) {
        float closing = -rw_dot(shift, manifold->normal);
        if (closing * (1 - fraction) <= manifold->separation - margin)
            break;
        float advance = (manifold->separation - 0.5f * margin + overshoot) / closing;
        fraction = rw_min(fraction + advance, 1);
        pose_b.origin = rw_add_scaled(start, shift, fraction);
        rw_collide(a, pose_a, b, &pose_b, margin, manifold);
    }
    return fraction;
}

static void collide_at(const rw_path *path, rw_vector advance, rw_manifold *manifold)
{
    rw_pose moved = {rw_add(path->pose_b->origin, advance), path->pose_b->frame};
    rw_collide(path->a, path->pose_a, path->b, &moved, path->margin, manifold);
}

// Newton's method on the distance, which is convex along a line, and so is never overshot.
rw_vector rw_advance_along_path(const rw_path *path, rw_manifold *manifold)
{
    bool is_round = path->a->radius + path->b->radius > 0 || path->a->kind == RW_CONVEX_CYLINDER ||
                    path->b->kind == RW_CONVEX_CYLINDER;
    float fraction = 0, fine = is_round ? 0.1f * path->reuse : path->reuse;
    for (int i = 0; i < MAX_ADVANCES && fraction < 1; i++) {
        float closing = -rw_dot(path->shift, manifold->normal), gap = manifold->separation;
        bool has_points = manifold->count > 0;
        // Shapes that are within the margin and have no points only graze each other.
        float room = has_points ? gap : gap - path->margin;
        if (room <= 0 || closing * (1 - fraction) <= room)
            break;
        float advance = gap / closing;
        if (has_points && (path->a->kind == RW_CONVEX_HALF_SPACE ||
                           advance * rw_length(rw_reject(path->shift, manifold->normal)) < fine))
            break;
        fraction = rw_min(fraction + advance, 1);
        collide_at(path, rw_scale(path->shift, fraction), manifold);
    }
    return rw_scale(path->shift, fraction);
}

static bool may_have_internal_edge(const rw_convex *a, const rw_convex *b)
{
    // Two boxes see to their own, and a later stage to those of round shapes.
    return a->radius + b->radius == 0 && a->kind != RW_CONVEX_HALF_SPACE &&
           !(a->kind == RW_CONVEX_BOX && b->kind == RW_CONVEX_BOX);
}

static bool rolls_on(const rw_path *path, rw_vector normal)
{
    return rw_rolling_radius(path->a, &path->pose_a->frame, normal) +
               rw_rolling_radius(path->b, &path->pose_b->frame, normal) >
           0;
}

void rw_skip_internal_edge(const rw_path *path, bool a_is_fixed, rw_vector *advance,
                           rw_manifold *manifold)
{
    if (!may_have_internal_edge(path->a, path->b))
        return;
    float depth = RW_INTERNAL_EDGE_TOLERANCES * rw_contact_tolerance(path->a, path->b);
    float length = rw_length(path->shift), gone = rw_length(*advance);
    rw_vector direction = rw_normalize(path->shift);
    float left = length + path->reuse - gone, gap = manifold->separation;
    bool is_coming = length > 0 && -rw_dot(direction, manifold->normal) * left > rw_max(gap, 0);
    if (!is_coming) {
        if (!a_is_fixed)
            return;
        direction = rw_negate(manifold->normal);
        left = rw_max(gap, 0);
    }
    left += 3 * depth;
    rw_manifold probe;
    probe.normal = manifold->normal;
    probe.separation = gap;
    rw_vector further = *advance;
    for (int i = 0; i < MAX_PROBES && left > 0; i++) {
        float slope = -rw_dot(direction, probe.normal);
        if (probe.separation < -depth)
            return;
        if (slope < 1e-5f)
            break;
        float step = rw_min((probe.separation + 2 * depth) / slope, left);
        further = rw_add_scaled(further, direction, step);
        left -= step;
        collide_at(path, further, &probe);
    }
    // A cylinder is round if it goes on rolling, and flat if its cap is what passes over.
    if (rolls_on(path, manifold->normal) && rolls_on(path, probe.normal))
        return;
    // The new plane must part the two at the start as well.
    float least = probe.separation - rw_max(rw_dot(further, probe.normal), 0);
    if (least < -depth || rw_dot(direction, rw_sub(probe.normal, manifold->normal)) < 1e-4f)
        return;
    if (is_coming) {
        *manifold = probe;
        *advance = further;
    } else { // two edges are near each other, and the way past either is open
        manifold->count = 0;
    }
}
