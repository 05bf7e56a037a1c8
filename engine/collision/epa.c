// A polytope grows inside the difference, always at its facet that is nearest to the origin, until
// that is a facet of the difference too.
#include "collision/gjk.h"

/// A search that runs out of room gives the best way out that it has seen.
enum {
    MAX_CORNERS = 64,
    MAX_FACETS = RW_DIM < 5 ? 32 << RW_DIM : 2048,
};

/// The points x with normal . x + depth >= 0 are inside.
typedef struct epa_facet {
    rw_dvec normal;
    double depth;
} epa_facet;

typedef struct polytope {
    int count;
    epa_facet facets[MAX_FACETS];
    uint64_t corners[MAX_FACETS]; ///< a bit for each of a facet's n corners
} polytope;

static epa_facet normalized(rw_dvec normal, double depth)
{
    double scale = 1 / rw_dvec_length(normal);
    return (epa_facet){rw_dvec_scale(normal, scale), depth * scale};
}

/// Fills GJK's simplex up to n + 1 corners. Where the difference is flat it returns false, and the
/// normal.
static bool start(polytope *p, const rw_difference *difference, const rw_gjk_simplex *simplex,
                  double tolerance, rw_dvec *flat)
{
    rw_dvec base = simplex->corners[0].point;
    rw_span span = {0};
    for (int k = 1; k < simplex->count; k++)
        rw_span_add(&span, rw_dvec_sub(simplex->corners[k].point, base));
    while (span.count < RW_DIM) {
        rw_dvec up = rw_span_normal(&span), down = rw_dvec_scale(up, -1);
        rw_dvec low = rw_dvec_sub(rw_lowest_support(difference, up).point, base);
        rw_dvec high = rw_dvec_sub(rw_lowest_support(difference, down).point, base);
        double below = rw_dvec_dot(low, down), above = rw_dvec_dot(high, up);
        *flat = below <= above ? up : down;
        if (fmin(below, above) < tolerance || !rw_span_add(&span, below > above ? low : high))
            return false;
    }
    p->count = RW_DIM + 1;
    for (int k = 0; k <= RW_DIM; k++) {
        rw_dvec gradient = rw_span_gradient(&span, k);
        p->facets[k] = normalized(gradient, (k == 0) - rw_dvec_dot(gradient, base));
        p->corners[k] = ((2U << RW_DIM) - 1) ^ 1U << k;
    }
    return true;
}

/// Swaps the facets that a point lies beyond for a cone from it to their rim. Each new facet is the
/// blend of the two old ones at a ridge that passes through the point.
static bool grow(polytope *p, rw_dvec point, uint64_t corner, double tolerance)
{
    double heights[MAX_FACETS];
    int kept = 0, count = p->count;
    for (int k = 0; k < count; k++) { // sorts the facets that stay to the front
        epa_facet w = p->facets[k];
        uint64_t corners = p->corners[k];
        double height = heights[k] = rw_dvec_dot(w.normal, point) + w.depth;
        if (height < -1e-3 * tolerance)
            continue;
        p->facets[k] = p->facets[kept];
        p->corners[k] = p->corners[kept];
        heights[k] = heights[kept];
        p->facets[kept] = w;
        p->corners[kept] = corners;
        heights[kept++] = height > 0 ? height : 0;
    }
    int end = count;
    for (int out = kept; out < count; out++) {
        uint64_t lost = p->corners[out];
        for (int in = 0; in < kept; in++) {
            uint64_t apart = lost & ~p->corners[in];
            if (apart & (apart - 1))
                continue;
            if (end == MAX_FACETS)
                return false;
            const epa_facet *a = &p->facets[in], *b = &p->facets[out];
            p->facets[end] = normalized(
                rw_dvec_add_scaled(rw_dvec_scale(b->normal, heights[in]), a->normal, -heights[out]),
                b->depth * heights[in] - a->depth * heights[out]);
            p->corners[end++] = (lost ^ apart) | corner;
        }
    }
    p->count = end - (count - kept);
    for (int k = kept; k < count && end > count; k++) {
        p->facets[k] = p->facets[--end];
        p->corners[k] = p->corners[end];
    }
    return p->count > 0;
}

static epa_facet expand(polytope *p, const rw_difference *difference, double tolerance)
{
    epa_facet best = {p->facets[0].normal, INFINITY};
    for (int corner = RW_DIM + 1; corner < MAX_CORNERS; corner++) {
        const epa_facet *nearest = p->facets;
        for (const epa_facet *w = p->facets; w < p->facets + p->count; w++)
            nearest = w->depth < nearest->depth ? w : nearest;
        rw_dvec point = rw_lowest_support(difference, nearest->normal).point;
        double depth = -rw_dvec_dot(point, nearest->normal);
        if (depth < best.depth)
            best = (epa_facet){nearest->normal, depth};
        if (best.depth - nearest->depth < tolerance ||
            !grow(p, point, (uint64_t)1 << corner, tolerance))
            break;
    }
    return best;
}

/// The shapes touch where they are nearest once they are just parted. If that leaves them further
/// apart, the search was cut short, and their normal then is a shorter way out.
static rw_gap touch(const rw_difference *difference, epa_facet way_out, double tolerance)
{
    for (int round = 0;; round++) {
        double clearance = 16 * tolerance;
        rw_difference parted = {
            difference->pair,
            rw_dvec_add_scaled(difference->origin, way_out.normal, way_out.depth + clearance)};
        rw_vector normal = rw_from_dvec(way_out.normal);
        rw_gjk_simplex simplex;
        rw_gap gap;
        if (!rw_gjk(&parted, normal, INFINITY, &simplex, &gap))
            return (rw_gap){(float)-way_out.depth, normal, simplex.corners[0].on_a};
        if (gap.distance < 2 * clearance || round == 4 * RW_DIM)
            return (rw_gap){(float)-way_out.depth, normal, gap.point};
        way_out.normal = rw_to_dvec(gap.normal);
        way_out.depth =
            -rw_dvec_dot(rw_lowest_support(difference, way_out.normal).point, way_out.normal);
    }
}

rw_gap rw_epa(const rw_difference *difference, const rw_gjk_simplex *simplex)
{
    const rw_convex_pair *pair = difference->pair;
    double tolerance = 1e-3 * rw_contact_tolerance(pair->a, pair->b) + 1e-8;
    polytope p;
    epa_facet way_out = {0};
    if (start(&p, difference, simplex, tolerance, &way_out.normal))
        way_out = expand(&p, difference, tolerance);
    return touch(difference, way_out, tolerance);
}
