#include "collision/clip.h"

#include "collision/patch.h"
#include "shapes/hull.h"

/// Slides each of b's corners along the normal onto a's facet, and from there straight out again
/// as far as it came. So the facet's own sides clip them, and its plane measures them.
static void lay_out(rw_patch *patch, const rw_convex_pair *pair, const rw_facet *of_a,
                    const rw_facet *of_b, rw_vector normal)
{
    float rate = 1 / rw_dot(of_a->plane.normal, normal);
    rw_vector shear = rw_sub(of_a->plane.normal, normal);
    patch->rank = of_b->rank;
    patch->count = of_b->corner_count < RW_MAX_CORNERS ? of_b->corner_count : RW_MAX_CORNERS;
    for (int k = 0; k < patch->count; k++) {
        rw_vector corner = rw_to_world(&pair->pose, of_b->corners[k]);
        patch->corners[k] =
            rw_add_scaled(corner, shear, rate * rw_height_over(&of_a->plane, corner));
        patch->planes[k] = of_b->corner_sides[k];
    }
}

float rw_clip_facets(const rw_convex_pair *pair, const rw_facet *of_a, const rw_facet *of_b,
                     float margin, rw_manifold *manifold)
{
    rw_patch patch;
    lay_out(&patch, pair, of_a, of_b, manifold->normal);
    float slack = 0.004f * rw_contact_tolerance(pair->a, pair->b) *
                  rw_dot(of_a->plane.normal, manifold->normal);
    for (int k = 0; k < of_a->side_count && patch.count > 0; k++)
        rw_patch_cut(&patch, of_a->sides[k].normal, of_a->sides[k].offset + slack,
                     (uint64_t)1 << (RW_MAX_SIDES + k % RW_MAX_SIDES));
    rw_manifold_point points[RW_MAX_CORNERS];
    float least = INFINITY;
    int count = 0;
    for (int k = 0; k < patch.count && of_a->rank == RW_DIM - 1; k++) {
        float height = rw_height_over(&of_a->plane, patch.corners[k]);
        // The slack lets a slanted facet reach deeper than the piece does.
        float separation = rw_max(height - pair->b->radius, manifold->separation);
        if (separation > margin)
            continue;
        rw_vector on_a = rw_add_scaled(patch.corners[k], of_a->plane.normal, -height);
        points[count++] = (rw_manifold_point){
            rw_add_scaled(on_a, manifold->normal, 0.5f * separation), separation};
        least = rw_min(least, separation);
    }
    rw_manifold_choose(manifold, points, count);
    return least;
}

/// Whether to try every facet with every vertex is quicker than a guess and a search.
static bool are_small_hulls(const rw_convex *a, const rw_convex *b)
{
    const uint32_t most_products = 100;
    return a->kind == RW_CONVEX_HULL && b->kind == RW_CONVEX_HULL &&
           a->hull->facet_count * b->hull->vertex_count <= most_products;
}

rw_footing rw_find_footing(const rw_convex_pair *pair)
{
    rw_footing footing = {.is_best = are_small_hulls(pair->a, pair->b)};
    if (footing.is_best) {
        uint32_t index = rw_parting_facet(pair->a->hull, pair->b->hull, &pair->pose);
        footing.under = (rw_facet_key){pair->a->hull->facets[index].plane, index};
    } else {
        footing.under = rw_facet_under(pair->a, pair->pose.origin);
    }
    footing.down = rw_negate(rw_unrotate(&pair->pose.frame, footing.under.plane.normal));
    footing.lowest = rw_support(pair->b, footing.down);
    footing.separation =
        rw_height_over(&footing.under.plane, rw_to_world(&pair->pose, footing.lowest)) -
        pair->b->radius;
    return footing;
}

float rw_clip_footing(const rw_convex_pair *pair, const rw_footing *footing, float margin,
                      rw_manifold *manifold)
{
    manifold->normal = footing->under.plane.normal;
    manifold->separation = footing->separation;
    rw_facet_room room_a, room_b;
    return rw_clip_facets(pair, rw_facet_of(pair->a, &footing->under, &room_a),
                          rw_facet_at(pair->b, footing->lowest, footing->down, &room_b), margin,
                          manifold);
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
