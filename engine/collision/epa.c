// A polytope grows inside the difference, always at its facet that is nearest to the origin, until
// that is a facet of the difference too.
#include "collision/difference.h"

/// A search that runs out of room gives the best way out that it has seen.
enum {
    MOST_CORNERS = 64,
    MOST_FACETS = RW_DIM < 5 ? 32 << RW_DIM : 2048,
};

/// The points x with normal . x + depth >= 0 are inside.
typedef struct wall {
    rw_precise normal;
    double depth;
} wall;

typedef struct polytope {
    int count;
    wall walls[MOST_FACETS];
    uint64_t corners[MOST_FACETS]; ///< a bit for each of a facet's n corners
} polytope;

static wall normalized(rw_precise normal, double depth)
{
    double scale = 1 / rw_precise_length(normal);
    return (wall){rw_precise_scale(normal, scale), depth * scale};
}

/// Fills the corral up to a simplex. Where the difference is flat it returns false, and the normal.
static bool start(polytope *p, const rw_difference *difference, const rw_corral *corral,
                  double tolerance, rw_precise *flat)
{
    rw_precise base = corral->corners[0].point;
    rw_span span = {0};
    for (int k = 1; k < corral->count; k++)
        rw_span_add(&span, rw_precise_sub(corral->corners[k].point, base));
    while (span.count < RW_DIM) {
        rw_precise up = rw_span_normal(&span), down = rw_precise_scale(up, -1);
        rw_precise low = rw_precise_sub(rw_lowest(difference, up).point, base);
        rw_precise high = rw_precise_sub(rw_lowest(difference, down).point, base);
        double below = rw_precise_dot(low, down), above = rw_precise_dot(high, up);
        *flat = below <= above ? up : down;
        if (fmin(below, above) < tolerance || !rw_span_add(&span, below > above ? low : high))
            return false;
    }
    p->count = RW_DIM + 1;
    for (int k = 0; k <= RW_DIM; k++) {
        rw_precise gradient = rw_span_gradient(&span, k);
        p->walls[k] = normalized(gradient, (k == 0) - rw_precise_dot(gradient, base));
        p->corners[k] = ((2U << RW_DIM) - 1) ^ 1U << k;
    }
    return true;
}

/// Swaps the facets that a point lies beyond for a cone from it to their rim. Each new wall is the
/// blend of the two old ones at a ridge that passes through the point.
static bool grow(polytope *p, rw_precise point, uint64_t corner, double tolerance)
{
    double heights[MOST_FACETS];
    int kept = 0, count = p->count;
    for (int k = 0; k < count; k++) { // sorts the facets that stay to the front
        wall w = p->walls[k];
        uint64_t corners = p->corners[k];
        double height = heights[k] = rw_precise_dot(w.normal, point) + w.depth;
        if (height < -1e-3 * tolerance)
            continue;
        p->walls[k] = p->walls[kept];
        p->corners[k] = p->corners[kept];
        heights[k] = heights[kept];
        p->walls[kept] = w;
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
            if (end == MOST_FACETS)
                return false;
            const wall *a = &p->walls[in], *b = &p->walls[out];
            p->walls[end] = normalized(
                rw_precise_add(rw_precise_scale(b->normal, heights[in]), a->normal, -heights[out]),
                b->depth * heights[in] - a->depth * heights[out]);
            p->corners[end++] = (lost ^ apart) | corner;
        }
    }
    p->count = end - (count - kept);
    for (int k = kept; k < count && end > count; k++) {
        p->walls[k] = p->walls[--end];
        p->corners[k] = p->corners[end];
    }
    return p->count > 0;
}

static wall expand(polytope *p, const rw_difference *difference, double tolerance)
{
    wall best = {p->walls[0].normal, INFINITY};
    for (int corner = RW_DIM + 1; corner < MOST_CORNERS; corner++) {
        const wall *nearest = p->walls;
        for (const wall *w = p->walls; w < p->walls + p->count; w++)
            nearest = w->depth < nearest->depth ? w : nearest;
        rw_precise point = rw_lowest(difference, nearest->normal).point;
        double depth = -rw_precise_dot(point, nearest->normal);
        if (depth < best.depth)
            best = (wall){nearest->normal, depth};
        if (best.depth - nearest->depth < tolerance ||
            !grow(p, point, (uint64_t)1 << corner, tolerance))
            break;
    }
    return best;
}

/// The pieces touch where they are nearest once they are just parted. If that leaves them further
/// apart, the search was cut short, and their normal then is a shorter way out.
static rw_gap touch(const rw_difference *difference, wall way_out, double tolerance)
{
    for (int round = 0;; round++) {
        double clearance = 16 * tolerance;
        rw_difference parted = {difference->pair, rw_precise_add(difference->origin, way_out.normal,
                                                                 way_out.depth + clearance)};
        rw_vector normal = rw_rounded(way_out.normal);
        rw_corral corral;
        rw_gap gap;
        if (!rw_find_distance(&parted, normal, INFINITY, &corral, &gap))
            return (rw_gap){(float)-way_out.depth, normal, corral.corners[0].on_a};
        if (gap.distance < 2 * clearance || round == 4 * RW_DIM)
            return (rw_gap){(float)-way_out.depth, normal, gap.point};
        way_out.normal = rw_widened(gap.normal);
        way_out.depth =
            -rw_precise_dot(rw_lowest(difference, way_out.normal).point, way_out.normal);
    }
}

rw_gap rw_find_depth(const rw_difference *difference, const rw_corral *corral)
{
    const rw_convex_pair *pair = difference->pair;
    double tolerance = 1e-3 * rw_contact_tolerance(pair->a, pair->b) + 1e-8;
    polytope p;
    wall way_out = {0};
    if (start(&p, difference, corral, tolerance, &way_out.normal))
        way_out = expand(&p, difference, tolerance);
    return touch(difference, way_out, tolerance);
}
