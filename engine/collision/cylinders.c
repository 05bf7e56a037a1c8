/// A search over a smooth shape only comes near the normal, and is slow where two overlap. But a
/// cylinder mostly touches along a normal that is known exactly: a facet's, its axis, or that of
/// the capsule around it. Each is tried, and the one that parts the two most widely is taken.
#include "collision/cases.h"

#include "collision/clip_cylinder.h"
#include "collision/distance.h"
#include "collision/mesh_edges.h"

/// Of its inner radius: how much of a rim is rounded off, so that the cores stay apart in a search.
static const float RIM_ROUNDING = 0.08f;

static float separation_along(const rw_convex_pair *pair, rw_vector normal)
{
    rw_vector lowest = rw_posed_support(pair->b, &pair->pose, rw_negate(normal));
    return rw_dot(rw_sub(lowest, rw_support(pair->a, normal)), normal) - pair->a->radius;
}

/// Takes this normal if it parts the two more widely. Of two that tie, the earlier is the more
/// exact.
static bool try_normal(const rw_convex_pair *pair, rw_vector normal, rw_manifold *manifold)
{
    float separation = separation_along(pair, normal);
    if (separation <= manifold->separation + 0.005f * rw_contact_tolerance(pair->a, pair->b))
        return false;
    manifold->normal = normal;
    manifold->separation = separation;
    return true;
}

/// Returns whether it found a point as deep as the manifold's separation.
static bool clip(const rw_convex_pair *pair, const rw_vector *nearest, float margin,
                 rw_manifold *manifold)
{
    rw_facet_buffer buffer;
    const rw_facet *of_a = NULL;
    if (pair->a->kind != RW_CONVEX_CYLINDER)
        of_a = rw_facet_at(pair->a, nearest ? *nearest : rw_support(pair->a, manifold->normal),
                           manifold->normal, &buffer);
    return rw_clip_cylinder(pair, of_a, nearest, margin, manifold) <
           manifold->separation + 0.01f * rw_contact_tolerance(pair->a, pair->b);
}

/// Whether the manifold's normal needs no search: it parts the two widely, or they rest on it.
static bool resolves(const rw_convex_pair *pair, float margin, rw_manifold *manifold)
{
    manifold->count = 0;
    return manifold->separation > margin ||
           (manifold->separation > -2 * rw_contact_tolerance(pair->a, pair->b) &&
            clip(pair, NULL, margin, manifold));
}

/// A cylinder with rounded rims, or the capsule around it. Any other piece stays as it is.
static rw_convex stand_in(const rw_convex *convex, bool is_capsule)
{
    rw_convex rounded = *convex;
    if (convex->kind != RW_CONVEX_CYLINDER)
        return rounded;
    rounded.kind = is_capsule ? RW_CONVEX_CAPSULE : RW_CONVEX_CYLINDER;
    rounded.radius = is_capsule ? convex->rim_radius : RIM_ROUNDING * convex->inner_radius;
    rounded.rim_radius -= rounded.radius;
    rounded.half_length -= is_capsule ? 0 : rounded.radius;
    return rounded;
}

static rw_gap search(const rw_convex_pair *pair, bool as_capsules, rw_vector guess)
{
    rw_convex a = stand_in(pair->a, as_capsules), b = stand_in(pair->b, as_capsules);
    return rw_pair_gap(&(rw_convex_pair){&a, &b, pair->pose}, guess, INFINITY);
}

/// Leaves the best normal in the manifold, and returns a's point that is nearest to b.
static rw_vector find_normal(const rw_convex_pair *pair, float margin, rw_manifold *manifold)
{
    const float square = 1e-5f; // the cosine of what is a right angle but for rounding
    rw_vector axis = pair->pose.frame.axes[1];
    rw_gap gap = search(pair, true, manifold->normal);
    try_normal(pair, rw_normalize(rw_reject(gap.normal, axis)), manifold);
    bool is_on_side = fabsf(rw_dot(gap.normal, axis)) < square &&
                      (pair->a->kind != RW_CONVEX_CYLINDER || fabsf(gap.normal.c[1]) < square);
    if (manifold->separation > margin ||
        (is_on_side && gap.distance > -0.5f * pair->b->inner_radius))
        return gap.point;
    rw_vector rough = search(pair, false, manifold->normal).normal;
    float separation = separation_along(pair, rough);
    if (separation <=
        margin) { // that is near enough to just part the true shapes, and search those
        float clearance = 0.1f * rw_contact_tolerance(pair->a, pair->b);
        rw_convex_pair parted = *pair;
        parted.pose.origin =
            rw_add_scaled(pair->pose.origin, rough, rw_max(clearance - separation, 0));
        gap = rw_pair_gap(&parted, rough, INFINITY);
        try_normal(pair, gap.normal, manifold);
    }
    try_normal(pair, rough, manifold);
    return gap.point;
}

static void collide_pair(const rw_convex_pair *pair, float margin, rw_manifold *manifold)
{
    rw_reference_face reference = {.separation = -INFINITY};
    if (pair->a->kind != RW_CONVEX_CAPSULE)
        reference = rw_find_reference_face(pair);
    manifold->normal = reference.under.plane.normal;
    manifold->separation = reference.separation;
    if (resolves(pair, margin, manifold))
        return;
    rw_vector axis = pair->pose.frame.axes[1];
    bool is_tried = try_normal(pair, axis, manifold);
    is_tried |= try_normal(pair, rw_negate(axis), manifold);
    if (is_tried && pair->a->kind != RW_CONVEX_SIMPLEX && resolves(pair, margin, manifold))
        return;

    rw_vector nearest = find_normal(pair, margin, manifold), normal = manifold->normal;
    manifold->count = 0;
    if (manifold->separation > margin)
        return;
    rw_gap gap = {
        manifold->separation, normal,
        rw_add_scaled(rw_snap_to_lowest(pair, nearest, normal), normal, -manifold->separation)};
    if (pair->a->kind == RW_CONVEX_SIMPLEX &&
        rw_smooth_mesh_edge(pair, &reference, &gap, margin, manifold))
        return;
    if (!clip(pair, &nearest, margin, manifold))
        rw_manifold_add_gap(manifold, &gap);
}

void rw_collide_cylinder(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b,
                         const rw_pose *pose_b, float margin, rw_manifold *manifold)
{
    if (a->kind == RW_CONVEX_HALF_SPACE) { // whose origin may be far away
        rw_vector normal = manifold->normal = rw_rotate(&pose_a->frame, a->normal);
        rw_facet ground = {{normal, rw_dot(normal, pose_a->origin)}, .rank = RW_DIM - 1};
        manifold->separation =
            rw_height_over(&ground.plane, rw_posed_support(b, pose_b, rw_negate(normal)));
        rw_clip_cylinder(&(rw_convex_pair){a, b, *pose_b}, &ground, NULL, margin, manifold);
        return;
    }
    rw_convex_pair pair = rw_make_convex_pair(a, pose_a, b, pose_b);
    collide_pair(&pair, margin, manifold);
    rw_manifold_to_world(manifold, pose_a);
}
