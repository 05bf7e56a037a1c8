#include "collision/cases.h"

#include "collision/distance.h"
#include "collision/mesh_edges.h"

/// The cosine of the steepest facet that is worth clipping against.
static const float GRAZING = 0.05f;

/// Moves a manifold of the swapped pair to this one.
static void swap_back(rw_manifold *manifold, const rw_convex_pair *pair)
{
    rw_manifold_to_world(manifold, &pair->pose);
    manifold->normal = rw_negate(manifold->normal);
}

/// Resolves the two common cases without a search: a facet's plane parts the shapes widely, or b
/// stands on that facet, with its lowest point over it and not sunk in far. Any depth will do
/// if the facet `is_least`, that is, known to be the shortest way out.
static bool resolve_by_facet(const rw_convex_pair *pair, const rw_reference_face *reference,
                             bool is_least, float margin, rw_manifold *manifold)
{
    manifold->normal = reference->under.plane.normal;
    manifold->separation = reference->separation;
    manifold->count = 0;
    if (reference->separation > margin)
        return true;
    float tolerance = rw_contact_tolerance(pair->a, pair->b);
    return (is_least || reference->separation + pair->b->radius > -2 * tolerance) &&
           rw_clip_reference_face(pair, reference, margin, manifold) <
               reference->separation + 0.2f * tolerance;
}

/// Clips the facets at the two ends of a gap, against the one that faces more along it.
static void clip_at_gap(const rw_convex_pair *pair, const rw_gap *gap, float margin,
                        rw_manifold *manifold)
{
    rw_vector down = rw_negate(rw_unrotate(&pair->pose.frame, gap->normal));
    rw_vector on_b =
        rw_to_local(&pair->pose, rw_add_scaled(gap->point, gap->normal, gap->distance));
    rw_facet_buffer buffer_a, buffer_b;
    const rw_facet *of_a = rw_facet_at(pair->a, gap->point, gap->normal, &buffer_a);
    const rw_facet *of_b = rw_facet_at(pair->b, on_b, down, &buffer_b);
    float facing_a = rw_dot(of_a->plane.normal, gap->normal);
    float facing_b = rw_dot(of_b->plane.normal, down), least = INFINITY;
    if (facing_b > facing_a + GRAZING && facing_b > GRAZING) {
        rw_convex_pair swapped = rw_pair_swapped(pair);
        manifold->normal = down;
        least = rw_clip_facets(&swapped, of_b, of_a, margin, manifold);
        swap_back(manifold, pair);
    } else if (facing_a > GRAZING && of_b->rank > 0) {
        least = rw_clip_facets(pair, of_a, of_b, margin, manifold);
    }
    if (least > gap->distance + 0.2f * rw_contact_tolerance(pair->a, pair->b))
        rw_manifold_add_gap(manifold, gap);
}

static void collide_pair(const rw_convex_pair *pair, float margin, rw_manifold *manifold)
{
    bool of_mesh = pair->a->kind == RW_CONVEX_SIMPLEX;
    rw_reference_face reference = rw_find_reference_face(pair), other = {.separation = -INFINITY};
    rw_convex_pair swapped = *pair;
    if (reference.separation <= margin && pair->b->kind >= RW_CONVEX_BOX && !of_mesh) {
        swapped = rw_pair_swapped(pair);
        other = rw_find_reference_face(&swapped);
    }
    bool is_least = RW_DIM == 2 && reference.is_best && other.is_best; // a plane has no other axes
    // The bias toward a keeps the choice from flickering between two facets that lie on each other.
    float tolerance = rw_contact_tolerance(pair->a, pair->b);
    float bias = is_least && reference.separation < -2 * tolerance ? 0 : 0.1f * tolerance;
    if (other.separation > reference.separation + bias) {
        bool resolved = resolve_by_facet(&swapped, &other, is_least, margin, manifold);
        swap_back(manifold, pair);
        if (resolved)
            return;
    } else if (resolve_by_facet(pair, &reference, is_least, margin, manifold)) {
        return;
    }
    rw_gap gap = rw_pair_gap(pair, manifold->normal, margin);
    manifold->normal = gap.normal;
    manifold->separation = gap.distance;
    manifold->count = 0;
    if (gap.distance <= margin &&
        !(of_mesh && rw_smooth_mesh_edge(pair, &reference, &gap, margin, manifold)))
        clip_at_gap(pair, &gap, margin, manifold);
}

void rw_collide_facets(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b,
                       const rw_pose *pose_b, float margin, rw_manifold *manifold)
{
    rw_convex_pair pair = rw_make_convex_pair(a, pose_a, b, pose_b);
    collide_pair(&pair, margin, manifold);
    rw_manifold_to_world(manifold, pose_a);
}
