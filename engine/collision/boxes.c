#include "collision/cases.h"

#include "collision/box_axes.h"
#include "collision/clip_poly.h"
#include "collision/convex_pair.h"

/// The pair as one of its boxes sees it, in that box's frame.
typedef struct view {
    const rw_pose *pose; ///< of this box, in the world
    rw_vector half, other_half;
    rw_pose other;
    int axis;         ///< of its facet that the other box is farthest from
    float separation; ///< from that facet
    float runner_up;  ///< the greatest separation along any other of its axes
} view;

RW_INLINE void test_facets(view *v)
{
    v->axis = 0;
    v->separation = v->runner_up = -INFINITY;
    RW_EACH_AXIS (i) {
        float gap = fabsf(v->other.origin.c[i]) - v->half.c[i];
        RW_EACH_AXIS (j)
            gap -= v->other_half.c[j] * fabsf(v->other.frame.axes[j].c[i]);
        v->axis = gap > v->separation ? i : v->axis;
        v->runner_up = rw_max(v->runner_up, rw_min(gap, v->separation));
        v->separation = rw_max(gap, v->separation);
    }
}

RW_INLINE rw_vector facet_normal(const view *v)
{
    return rw_scale(rw_axis(v->axis), copysignf(1, v->other.origin.c[v->axis]));
}

/// Coordinates in which a contact is easy to clip: where a point lands on a facet when it moves
/// along the normal, and last how far it has to go.
typedef struct shear {
    int axis;              ///< the facet's
    int sides[RW_DIM - 1]; ///< the other axes
    rw_vector normal;
    float rate; ///< of the height along the facet's axis
} shear;

enum {
    HEIGHT = RW_DIM - 1
};

RW_INLINE rw_vector sheared(const shear *s, const rw_vector *v)
{
    rw_vector result;
    result.c[HEIGHT] = v->c[s->axis] * s->rate;
    RW_EACH (k, RW_DIM - 1)
        result.c[k] = v->c[s->sides[k]] - s->normal.c[s->sides[k]] * result.c[HEIGHT];
    return result;
}

/// Starts the polytope as the other box's facet that faces most against the normal, and returns
/// bounds.
RW_INLINE rw_bounds make_facet_poly(rw_clip_poly *poly, const view *v, const shear *s,
                                    rw_vector facet)
{
    const rw_vector *axes = v->other.frame.axes;
    rw_vector against = rw_unrotate(&v->other.frame, s->normal);
    int axis = rw_longest_axis(against);
    rw_vector centre = rw_add_scaled(rw_sub(v->other.origin, facet), axes[axis],
                                     -copysignf(v->other_half.c[axis], against.c[axis]));
    centre = sheared(s, &centre);
    rw_vector edges[RW_DIM - 1], corner = centre, reach = {0};
    RW_EACH (k, RW_DIM - 1) {
        int j = k + (k >= axis);
        edges[k] = rw_scale(sheared(s, &axes[j]), v->other_half.c[j]);
        corner = rw_sub(corner, edges[k]);
        RW_EACH_AXIS (i)
            reach.c[i] += fabsf(edges[k].c[i]);
    }
    rw_clip_poly_start(poly, corner);
    RW_EACH (k, RW_DIM - 1)
        rw_clip_poly_sweep(poly, k, rw_scale(edges[k], 2));
    return rw_bounds_around(centre, reach);
}

/// Clips the facets that face most along a normal, given in the view's frame, against each other.
/// Writes the points, and the normal from the view's box. Returns the least separation of a point.
static float clip_facets(const view *v, rw_vector normal, float margin, float slack,
                         rw_manifold *manifold)
{
    shear s = {.axis = rw_longest_axis(normal), .normal = normal};
    s.rate = 1 / normal.c[s.axis];
    RW_EACH (k, RW_DIM - 1)
        s.sides[k] = k + (k >= s.axis);
    float level = copysignf(v->half.c[s.axis], s.rate);
    rw_clip_poly poly;
    rw_bounds bounds = make_facet_poly(&poly, v, &s, rw_scale(rw_axis(s.axis), level));
    if (bounds.high.c[HEIGHT] > margin)
        rw_clip_poly_cut(&poly, rw_axis(HEIGHT), margin, RW_MARGIN_CUT);
    RW_EACH (k, RW_DIM - 1) {
        float side = v->half.c[s.sides[k]] + slack;
        uint64_t plane = (uint64_t)1 << 2 * (RW_DIM + k);
        if (bounds.high.c[k] > side)
            rw_clip_poly_cut(&poly, rw_axis(k), side, plane);
        if (bounds.low.c[k] < -side)
            rw_clip_poly_cut(&poly, rw_negate(rw_axis(k)), side, plane << 1);
    }

    const rw_vector *axes = v->pose->frame.axes;
    manifold->normal = rw_rotate(&v->pose->frame, normal);
    rw_vector origin = rw_add_scaled(v->pose->origin, axes[s.axis], level);
    rw_manifold_point spare[RW_MAX_CORNERS];
    rw_manifold_point *points = poly.count > RW_MAX_POINTS ? spare : manifold->points;
    float least = INFINITY;
    int count = 0;
    for (int c = 0; c < poly.count; c++) {
        if (poly.planes[c] & RW_MARGIN_CUT)
            continue;
        // The slack lets a slanted facet reach deeper than the box does.
        float height = rw_max(poly.corners[c].c[HEIGHT], manifold->separation);
        rw_vector position = rw_add_scaled(origin, manifold->normal, 0.5f * height);
        RW_EACH (k, RW_DIM - 1)
            position = rw_add_scaled(position, axes[s.sides[k]], poly.corners[c].c[k]);
        points[count++] = (rw_manifold_point){position, height};
        least = rw_min(least, height);
    }
    manifold->count = count;
    if (points == spare)
        rw_manifold_reduce(manifold, points, count);
    return least;
}

/// For boxes whose facets do not face each other: a point near both, by projecting to and fro.
static void meet_in_one_point(const view *v, rw_manifold *manifold)
{
    rw_vector own = {0}, other = {0};
    for (int round = 0; round < 4; round++) {
        other = rw_to_world(&v->other, rw_box_clamp(v->other_half, rw_to_local(&v->other, own)));
        own = rw_box_clamp(v->half, other);
    }
    rw_vector position = rw_to_world(v->pose, rw_scale(rw_add(own, other), 0.5f));
    manifold->points[0] = (rw_manifold_point){position, manifold->separation};
    manifold->count = 1;
}

/// Tries the axes that are no facet's normal, and takes one that is clearly better.
static void try_other_axes(const view *v, float margin, float slack, rw_manifold *manifold)
{
    rw_vector normal;
    float separation = manifold->separation + slack;
    if (RW_DIM > 2 &&
        rw_find_box_axis(v->half, v->other_half, &v->other, margin, &normal, &separation)) {
        manifold->separation = separation;
        if (separation > margin) {
            manifold->normal = rw_rotate(&v->pose->frame, normal);
            manifold->count = 0;
            return;
        }
        clip_facets(v, normal, margin, slack, manifold);
    }
    if (manifold->count == 0)
        meet_in_one_point(v, manifold);
}

void rw_collide_boxes(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b,
                      const rw_pose *pose_b, float margin, rw_manifold *manifold)
{
    view from_a, from_b;
    from_a.pose = pose_a;
    from_b.pose = pose_b;
    from_a.half = from_b.other_half = a->half_extents;
    from_b.half = from_a.other_half = b->half_extents;
    from_a.other.origin = rw_to_local(pose_a, pose_b->origin);
    from_b.other.origin = rw_to_local(pose_b, pose_a->origin);
    RW_EACH_AXIS (i)
        RW_EACH_AXIS (j)
            from_a.other.frame.axes[j].c[i] = from_b.other.frame.axes[i].c[j] =
                rw_dot(pose_a->frame.axes[i], pose_b->frame.axes[j]);
    test_facets(&from_a);
    test_facets(&from_b);

    float tolerance = rw_contact_tolerance(a, b), slack = 0.1f * tolerance;
    // The bias toward a keeps the choice from flickering between two facets that lie on each other.
    const view *v = from_b.separation > from_a.separation + slack ? &from_b : &from_a;
    manifold->separation = v->separation;
    // Boxes that only graze along an edge must not catch on it.
    if (v->separation > margin || rw_max(from_a.runner_up, from_b.runner_up) > -tolerance) {
        manifold->normal =
            rw_scale(v->pose->frame.axes[v->axis], copysignf(1, v->other.origin.c[v->axis]));
        manifold->count = 0;
    } else {
        float least = clip_facets(v, facet_normal(v), margin, slack, manifold);
        // The true separation lies between the facet's and, if that is larger, 0 or the point's.
        bool proven = least < v->separation + 2 * slack && least > -2 * tolerance;
        if (!proven)
            try_other_axes(v, margin, slack, manifold);
    }
    if (v == &from_b)
        manifold->normal = rw_negate(manifold->normal);
}
