#include "collision/clip.h"

#include "collision/clip_cylinder.h"
#include "collision/clip_poly.h"
#include "shapes/hull.h"

/// Slides each of b's corners along the normal onto a's facet, and from there straight out again
/// as far as it came. So the facet's own sides clip them, and its plane measures them.
static void project_corners(rw_clip_poly *poly, const rw_convex_pair *pair, const rw_facet *of_a,
                            const rw_facet *of_b, rw_vector normal)
{
    float rate = 1 / rw_dot(of_a->plane.normal, normal);
    rw_vector shear = rw_sub(of_a->plane.normal, normal);
    poly->rank = of_b->rank;
    poly->count = of_b->corner_count < RW_MAX_CORNERS ? of_b->corner_count : RW_MAX_CORNERS;
    for (int k = 0; k < poly->count; k++) {
        rw_vector corner = rw_to_world(&pair->pose, of_b->corners[k]);
        poly->corners[k] =
            rw_add_scaled(corner, shear, rate * rw_height_over(&of_a->plane, corner));
        poly->planes[k] = of_b->corner_sides[k];
    }
}

float rw_clip_facets(const rw_convex_pair *pair, const rw_facet *of_a, const rw_facet *of_b,
                     float margin, rw_manifold *manifold)
{
    rw_clip_poly poly;
    project_corners(&poly, pair, of_a, of_b, manifold->normal);
    float slack = 0.004f * rw_contact_tolerance(pair->a, pair->b) *
                  rw_dot(of_a->plane.normal, manifold->normal);
    for (int k = 0; k < of_a->side_count && poly.count > 0; k++)
        rw_clip_poly_cut(&poly, of_a->sides[k].normal, of_a->sides[k].offset + slack,
                         (uint64_t)1 << (RW_MAX_SIDES + k % RW_MAX_SIDES));
    rw_manifold_point points[RW_MAX_CORNERS];
    float least = INFINITY;
    int count = 0;
    for (int k = 0; k < poly.count && of_a->rank == RW_DIM - 1; k++) {
        float height = rw_height_over(&of_a->plane, poly.corners[k]);
        // The slack lets a slanted facet reach deeper than the shape does.
        float separation = rw_max(height - pair->b->radius, manifold->separation);
        if (separation > margin)
            continue;
        rw_vector on_a = rw_add_scaled(poly.corners[k], of_a->plane.normal, -height);
        points[count++] = (rw_manifold_point){
            rw_add_scaled(on_a, manifold->normal, 0.5f * separation), separation};
        least = rw_min(least, separation);
    }
    rw_manifold_reduce(manifold, points, count);
    return least;
}

/// Whether to try every facet with every vertex is quicker than a guess and a search.
static bool are_small_hulls(const rw_convex *a, const rw_convex *b)
{
    const uint32_t most_products = 100;
    return a->kind == RW_CONVEX_HULL && b->kind == RW_CONVEX_HULL &&
           a->hull->facet_count * b->hull->vertex_count <= most_products;
}

RW_INLINE rw_reference_face measure_from(const rw_convex_pair *pair, rw_facet_key under,
                                         bool is_best)
{
    rw_reference_face reference = {.under = under, .is_best = is_best};
    reference.down = rw_negate(rw_unrotate(&pair->pose.frame, reference.under.plane.normal));
    reference.lowest = rw_support(pair->b, reference.down);
    reference.separation =
        rw_height_over(&reference.under.plane, rw_to_world(&pair->pose, reference.lowest)) -
        pair->b->radius;
    return reference;
}

rw_reference_face rw_reference_face_under(const rw_convex_pair *pair, rw_vector point)
{
    return measure_from(pair, rw_facet_under(pair->a, point), false);
}

rw_reference_face rw_find_reference_face(const rw_convex_pair *pair)
{
    if (!are_small_hulls(pair->a, pair->b))
        return rw_reference_face_under(pair, pair->pose.origin);
    uint32_t index = rw_separating_facet(pair->a->hull, pair->b->hull, &pair->pose);
    return measure_from(pair, (rw_facet_key){pair->a->hull->facets[index].plane, index}, true);
}

float rw_clip_reference_face(const rw_convex_pair *pair, const rw_reference_face *reference,
                             float margin, rw_manifold *manifold)
{
    manifold->normal = reference->under.plane.normal;
    manifold->separation = reference->separation;
    rw_facet_buffer buffer_a, buffer_b;
    const rw_facet *of_a = rw_facet_of(pair->a, &reference->under, &buffer_a);
    if (RW_DIM > 2 && pair->b->kind == RW_CONVEX_CYLINDER)
        return rw_clip_cylinder(pair, of_a, NULL, margin, manifold);
    return rw_clip_facets(pair, of_a,
                          rw_facet_at(pair->b, reference->lowest, reference->down, &buffer_b),
                          margin, manifold);
}
