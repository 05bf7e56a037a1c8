#include "collision/distance.h"

#include "collision/gjk.h"
#include "shapes/convex.h"

static rw_gap in_world(rw_gap gap, const rw_pose *pose)
{
    return (rw_gap){gap.distance, rw_rotate(&pose->frame, gap.normal),
                    rw_to_world(pose, gap.point)};
}

/// From a plane to a point.
static rw_gap gap_over(rw_hyperplane plane, rw_vector point)
{
    float height = rw_height_over(&plane, point);
    return (rw_gap){height, plane.normal, rw_add_scaled(point, plane.normal, -height)};
}

rw_gap rw_pair_gap(const rw_convex_pair *pair, rw_vector guess, float limit)
{
    rw_difference difference = {pair, rw_to_dvec(pair->pose.origin)};
    float radii = pair->a->radius + pair->b->radius;
    rw_gjk_simplex simplex;
    rw_gap gap;
    if (!rw_gjk(&difference, guess, limit + radii, &simplex, &gap))
        gap = rw_epa(&difference, &simplex);
    gap.distance -= radii;
    gap.point = rw_add_scaled(gap.point, gap.normal, pair->a->radius);
    return gap;
}

static rw_gap gap_from_capsule(const rw_convex *capsule, rw_vector point)
{
    rw_vector core = {0};
    core.c[1] = rw_clamp(point.c[1], -capsule->half_length, capsule->half_length);
    rw_vector offset = rw_sub(point, core);
    float length = rw_length(offset);
    rw_vector normal = length > 1e-12f ? rw_scale(offset, 1 / length) : rw_axis(0);
    return (rw_gap){length - capsule->radius, normal, rw_add_scaled(core, normal, capsule->radius)};
}

static rw_gap gap_from_box(const rw_convex *box, rw_vector point)
{
    rw_vector nearest = rw_box_clamp(box->half_extents, point), offset = rw_sub(point, nearest);
    float length = rw_length(offset);
    return length > 1e-12f ? (rw_gap){length, rw_scale(offset, 1 / length), nearest}
                           : gap_over(rw_facet_under(box, point).plane, point);
}

static rw_gap gap_from_cylinder(const rw_convex *cylinder, rw_vector point)
{
    rw_vector rim = rw_support(cylinder, point),
              outward = rw_scale(rw_radial(rim), 1 / cylinder->rim_radius);
    rw_vector along = rw_scale(rw_axis(1), copysignf(1, point.c[1]));
    float beside = rw_dot(point, outward) - cylinder->rim_radius,
          past = fabsf(point.c[1]) - cylinder->half_length;
    if (beside > 1e-12f && past > 1e-12f) {
        rw_vector offset = rw_add_scaled(rw_scale(outward, beside), along, past);
        return (rw_gap){rw_length(offset), rw_normalize(offset), rim};
    }
    return gap_over(beside > past ? (rw_hyperplane){outward, cylinder->rim_radius}
                                  : (rw_hyperplane){along, cylinder->half_length},
                    point);
}

/// Of a hull or a simplex.
static rw_gap gap_from_facets(const rw_convex *convex, rw_vector point, float limit)
{
    rw_facet_key under = rw_facet_under(convex, point);
    rw_gap gap = gap_over(under.plane, point);
    if (gap.distance > limit || (gap.distance <= 0 && convex->kind == RW_CONVEX_HULL))
        return gap;
    rw_facet_buffer buffer;
    if (rw_facet_covers(rw_facet_of(convex, &under, &buffer), point, 0))
        return gap;
    rw_convex dot = {.kind = RW_CONVEX_BALL};
    return rw_pair_gap(&(rw_convex_pair){convex, &dot, {point, rw_identity_frame()}}, gap.normal,
                       limit);
}

rw_gap rw_gap_to_point(const rw_convex *convex, const rw_pose *pose, rw_vector point, float limit)
{
    if (convex->kind == RW_CONVEX_BALL) {
        rw_vector offset = rw_sub(point, pose->origin), normal = rw_normalize(offset);
        return (rw_gap){rw_length(offset) - convex->radius, normal,
                        rw_add_scaled(pose->origin, normal, convex->radius)};
    }
    point = rw_to_local(pose, point);
    switch (convex->kind) {
    case RW_CONVEX_CAPSULE:
        return in_world(gap_from_capsule(convex, point), pose);
    case RW_CONVEX_CYLINDER:
        return in_world(gap_from_cylinder(convex, point), pose);
    case RW_CONVEX_BOX:
        return in_world(gap_from_box(convex, point), pose);
    case RW_CONVEX_HALF_SPACE:
        return in_world(gap_over((rw_hyperplane){convex->normal, 0}, point), pose);
    default:
        return in_world(gap_from_facets(convex, point, limit), pose);
    }
}

/// The kind of a is not before that of b.
static rw_gap gap_in_order(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b,
                           const rw_pose *pose_b, float limit)
{
    if (a->kind != RW_CONVEX_HALF_SPACE && b->kind != RW_CONVEX_BALL) {
        rw_convex_pair pair = rw_make_convex_pair(a, pose_a, b, pose_b);
        return in_world(rw_pair_gap(&pair, rw_normalize(pair.pose.origin), limit), pose_a);
    }
    rw_vector nearest = pose_b->origin;
    if (a->kind == RW_CONVEX_HALF_SPACE)
        nearest = rw_posed_support(b, pose_b, rw_negate(rw_rotate(&pose_a->frame, a->normal)));
    rw_gap gap = rw_gap_to_point(a, pose_a, nearest, limit + b->radius);
    gap.distance -= b->radius;
    return gap;
}

rw_gap rw_gap_between(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b,
                      const rw_pose *pose_b, float limit)
{
    if (a->kind >= b->kind)
        return gap_in_order(a, pose_a, b, pose_b, limit);
    rw_gap gap = gap_in_order(b, pose_b, a, pose_a, limit);
    return (rw_gap){gap.distance, rw_negate(gap.normal),
                    rw_add_scaled(gap.point, gap.normal, gap.distance)};
}

bool rw_overlap(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b,
                const rw_pose *pose_b)
{
    if (a->kind == RW_CONVEX_HALF_SPACE || b->kind == RW_CONVEX_HALF_SPACE)
        return rw_gap_between(a, pose_a, b, pose_b, 0).distance <= 0;
    rw_convex_pair pair = rw_make_convex_pair(a, pose_a, b, pose_b);
    float radii = a->radius + b->radius;
    rw_gjk_simplex simplex;
    rw_gap gap;
    return !rw_gjk(&(rw_difference){&pair, rw_to_dvec(pair.pose.origin)},
                   rw_normalize(pair.pose.origin), radii, &simplex, &gap) ||
           gap.distance <= radii;
}
