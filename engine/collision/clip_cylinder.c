/// A round cap cannot be cut as a polytope is. So lines are drawn from a point that the two faces
/// share to the corners of each, and cut where they leave either. Every point lies on both
/// surfaces.
#include "collision/clip_cylinder.h"

#include "collision/cast.h"
#include "collision/distance.h"

/// What one piece turns toward the other: a facet, a cap or a line.
typedef struct face {
    rw_hyperplane plane; ///< all zeros for a line
    const rw_vector *corners;
    const rw_hyperplane *sides;
    int corner_count, side_count;
    rw_vector centre; ///< of a cap
    float radius;     ///< likewise, or 0
    rw_vector buffer[RW_RIM_CORNERS];
} face;

typedef struct clipping {
    face a, b;
    rw_vector normal;
    float tolerance, deepest, margin;
    float least; ///< separation so far
    int count;
    rw_manifold_point points[RW_MAX_CORNERS];
} clipping;

static bool is_line(const face *f)
{
    return rw_dot(f->plane.normal, f->plane.normal) == 0;
}

static void make_cylinder_face(face *f, const rw_convex *cylinder, const rw_pose *pose,
                               rw_vector toward)
{
    rw_vector axis = pose->frame.axes[1];
    *f = (face){.corners = f->buffer, .corner_count = 2};
    if (rw_rolling_radius(cylinder, &pose->frame, toward) > 0) {
        f->buffer[0] = rw_posed_support(cylinder, pose, toward);
        f->buffer[1] = rw_add_scaled(f->buffer[0], axis,
                                     -2 * rw_dot(rw_sub(f->buffer[0], pose->origin), axis));
        return;
    }
    f->plane.normal = rw_scale(axis, copysignf(1, rw_dot(axis, toward)));
    f->centre = rw_add_scaled(pose->origin, f->plane.normal, cylinder->half_length);
    f->plane.offset = rw_dot(f->plane.normal, f->centre);
    f->radius = cylinder->rim_radius;
}

/// Gives a cap its corners, and returns how much lower its rim may be. While it lies flat they are
/// on its axes, so that they keep their loads. Otherwise the first is where it leans on the other
/// face, since any other point near that is on its way down as the cylinder rolls on its rim.
static float lay_out_cap(face *f, const rw_convex *cylinder, const rw_pose *pose, const face *other,
                         float tolerance)
{
    if (f->radius == 0)
        return 0;
    rw_vector lean = rw_negate(rw_unrotate(&pose->frame, other->plane.normal));
    float dip = f->radius * rw_length(rw_radial(lean));
    bool is_flat = dip < 0.5f * tolerance;
    lean = is_flat ? rw_axis(0) : lean;
    lean.c[1] = rw_dot(f->plane.normal, pose->frame.axes[1]);
    f->corner_count = RW_RIM_CORNERS;
    for (int k = 0; k < RW_RIM_CORNERS; k++)
        f->buffer[k] = rw_to_world(pose, rw_rim_corner(cylinder, lean, k));
    return is_flat ? dip : 0;
}

static void make_facet_face(face *f, const rw_facet *facet, rw_vector swelling)
{
    *f = (face){facet->plane, facet->corners, facet->sides, facet->corner_count,
                .side_count = facet->side_count};
    if (facet->rank == RW_DIM - 1)
        return;
    f->corners = f->buffer; // of a capsule
    for (int k = 0; k < 2; k++)
        f->buffer[k] = rw_add(facet->corners[k], swelling);
}

/// Along the normal. What is given for a line lies on it already.
static rw_vector slide_onto(const face *f, rw_vector normal, rw_vector point)
{
    if (is_line(f))
        return point;
    return rw_add_scaled(point, normal,
                         -rw_height_over(&f->plane, point) / rw_dot(f->plane.normal, normal));
}

static void add_point(clipping *c, rw_vector on_a, rw_vector on_b)
{
    float separation = rw_max(rw_dot(rw_sub(on_b, on_a), c->normal), c->deepest);
    rw_manifold_point point = {rw_add_scaled(on_b, c->normal, -0.5f * separation), separation};
    if (separation > c->margin || c->count == RW_MAX_CORNERS)
        return;
    int k = 0;
    while (k < c->count &&
           rw_length(rw_sub(c->points[k].position, point.position)) > 2 * c->tolerance)
        k++;
    if (k == c->count || separation < c->points[k].separation)
        c->points[k] = point;
    c->count += k == c->count;
    c->least = rw_min(c->least, separation);
}

/// Narrows a stretch of the way between two points to where that is over a face.
static void clip_way(const clipping *c, const face *f, rw_vector from, rw_vector to, float *enter,
                     float *leave)
{
    float slack = 0.01f * c->tolerance;
    from = slide_onto(f, c->normal, from);
    rw_vector step = rw_sub(slide_onto(f, c->normal, to), from);
    if (f->radius > 0)
        rw_clip_by_ball(rw_sub(from, f->centre), step, f->radius + slack, enter, leave);
    for (int k = 0; k < f->side_count && !is_line(f); k++) {
        float room = slack - rw_height_over(&f->sides[k], from),
              rise = rw_dot(f->sides[k].normal, step);
        if (rise > 0)
            *leave = rw_min(*leave, room / rise);
        else if (rise < 0)
            *enter = rw_max(*enter, room / rise);
        else if (room < 0)
            *leave = -INFINITY;
    }
}

/// Adds the last point that is over both faces on the way to a corner. Returns whether that is the
/// corner itself.
static bool add_toward(clipping *c, rw_vector from, rw_vector corner)
{
    float enter = 0, leave = 1;
    clip_way(c, &c->a, from, corner, &enter, &leave);
    clip_way(c, &c->b, from, corner, &enter, &leave);
    if (enter > leave)
        return false;
    rw_vector point = rw_add_scaled(corner, rw_sub(from, corner), 1 - leave);
    add_point(c, slide_onto(&c->a, c->normal, point), slide_onto(&c->b, c->normal, point));
    return leave == 1;
}

static bool add_corners(clipping *c, const face *f, rw_vector from)
{
    bool whole = true;
    for (int k = 0; k < f->corner_count; k++)
        whole &= add_toward(c, from, f->corners[k]);
    return whole;
}

/// About the point of a face that is nearest to another point.
static rw_vector clamp_to(const face *f, rw_vector normal, rw_vector point)
{
    point = slide_onto(f, normal, point);
    for (int k = 0; k < 4 * f->side_count; k++) {
        const rw_hyperplane *side = &f->sides[k % f->side_count];
        point = rw_add_scaled(point, side->normal, -rw_max(rw_height_over(side, point), 0));
    }
    rw_vector offset = rw_sub(point, f->centre);
    float length = rw_length(offset);
    return f->radius > 0 && length > f->radius
               ? rw_add_scaled(f->centre, offset, f->radius / length)
               : point;
}

static void clip_faces(clipping *c, const rw_vector *nearest)
{
    rw_vector shared = clamp_to(&c->a, c->normal, c->b.centre);
    if (add_corners(c, &c->b, shared) || (add_corners(c, &c->a, shared) && c->a.radius == 0))
        return;
    if (nearest) // from which the ways run along a's edge, if that is what touches
        add_corners(c, &c->a, *nearest);
}

/// Holds b where it lies along an edge, or along something round, at the ends of what they share.
static void add_ends(clipping *c, const rw_convex_pair *pair)
{
    const rw_pose own = {.frame = rw_identity_frame()};
    rw_vector axis = pair->pose.frame.axes[1], centre = pair->pose.origin;
    rw_vector down = rw_sub(rw_scale(rw_add(c->b.corners[0], c->b.corners[1]), 0.5f), centre);
    float half_length = pair->b->half_length;
    for (int end = -1; end <= 1; end += 2) {
        rw_vector on_axis = rw_add_scaled(centre, axis, (float)end * half_length);
        rw_gap gap = rw_gap_to_point(pair->a, &own, on_axis, INFINITY);
        float along = rw_clamp(rw_dot(rw_sub(gap.point, centre), axis), -half_length, half_length);
        on_axis = rw_add_scaled(centre, axis, along);
        gap = rw_gap_to_point(pair->a, &own, on_axis, INFINITY);
        // An edge that is not quite parallel passes beside the line, and so is that much farther.
        float excess = fabsf(gap.distance) * (1 - rw_dot(gap.normal, c->normal));
        if (excess < 0.1f * c->tolerance)
            add_point(c, rw_add_scaled(gap.point, c->normal, -excess), rw_add(on_axis, down));
    }
}

float rw_clip_cylinder(const rw_convex_pair *pair, const rw_facet *of_a, const rw_vector *nearest,
                       float margin, rw_manifold *manifold)
{
    const float grazing = 0.05f; // the cosine of the steepest facet that is worth clipping against
    const rw_pose own = {.frame = rw_identity_frame()};
    clipping c;
    c.normal = manifold->normal;
    c.tolerance = rw_contact_tolerance(pair->a, pair->b);
    c.deepest = manifold->separation;
    c.margin = margin;
    c.least = INFINITY;
    c.count = 0;
    make_cylinder_face(&c.b, pair->b, &pair->pose, rw_negate(c.normal));
    if (of_a)
        make_facet_face(&c.a, of_a, rw_scale(c.normal, pair->a->radius));
    else
        make_cylinder_face(&c.a, pair->a, &own, c.normal);

    float dip = 0;
    bool is_a_flat = rw_dot(c.a.plane.normal, c.normal) > grazing;
    const face *line = is_line(&c.b) ? &c.b : is_line(&c.a) ? &c.a : NULL;
    if (!line && is_a_flat) {
        dip = lay_out_cap(&c.a, pair->a, &own, &c.b, c.tolerance) +
              lay_out_cap(&c.b, pair->b, &pair->pose, &c.a, c.tolerance);
        clip_faces(&c, nearest);
    } else if (line && (is_a_flat || !is_line(&c.b))) {
        add_toward(&c, line->corners[0], line->corners[1]);
        add_toward(&c, line->corners[1], line->corners[0]);
    }
    if (nearest && c.count < 2 && fabsf(rw_dot(c.normal, pair->pose.frame.axes[1])) < grazing)
        add_ends(&c, pair);
    rw_manifold_reduce(manifold, c.points, c.count);
    return c.least - dip;
}

rw_vector rw_snap_to_lowest(const rw_convex_pair *pair, rw_vector point, rw_vector normal)
{
    const float least_slope = 1e-3f; // a search leaves less than this in a normal
    const rw_convex *b = pair->b;
    rw_vector down = rw_negate(rw_unrotate(&pair->pose.frame, normal));
    rw_vector local = rw_to_local(&pair->pose, point), lowest = rw_support(b, down);
    if (fabsf(down.c[1]) < least_slope) {
        lowest.c[1] = rw_clamp(local.c[1], -b->half_length, b->half_length);
    } else if (rw_length(rw_radial(down)) < least_slope) {
        local.c[1] = lowest.c[1];
        lowest = local;
    }
    return rw_to_world(&pair->pose, lowest);
}
