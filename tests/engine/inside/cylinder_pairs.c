/// A cylinder against every kind of piece. A plane between two pieces bounds their distance from
/// below, and a point of each bounds it from above, so where those agree no reference is needed.
#include "pieces.h"

#include "collision/cast.h"
#include "collision/distance.h"

static const rw_convex_kind KINDS[] = {RW_CONVEX_BALL, RW_CONVEX_CAPSULE, RW_CONVEX_CYLINDER,
                                       RW_CONVEX_BOX,  RW_CONVEX_HULL,    RW_CONVEX_SIMPLEX};

static piece random_cylinder(void)
{
    float radius = random_between(0.2f, 1), half_length = random_between(0.2f, 1);
    return finished((piece){0},
                    (rw_shape_def){.kind = RW_CYLINDER, .cylinder = {radius, half_length}});
}

static double reach_of(const piece *p, rw_vector direction)
{
    if (p->convex->kind != RW_CONVEX_CYLINDER)
        return reach_along(p, direction);
    rw_vector axis = p->pose.frame.axes[1];
    return rw_dot(p->pose.origin, direction) +
           p->convex->half_length * fabsf(rw_dot(axis, direction)) +
           p->convex->rim_radius * rw_length(rw_reject(direction, axis));
}

static double gap_across(const piece *a, const piece *b, rw_vector normal)
{
    return -reach_of(b, rw_negate(normal)) - reach_of(a, normal);
}

static double off_surface(const piece *p, rw_vector point)
{
    if (p->convex->kind != RW_CONVEX_CYLINDER)
        return fabsf(rw_gap_to_point(p->convex, &p->pose, point, INFINITY).distance);
    rw_vector local = rw_to_local(&p->pose, point);
    double beside = rw_length(rw_reject(local, rw_axis(1))) - p->convex->rim_radius;
    double past = fabsf(local.c[1]) - p->convex->half_length;
    return beside > 0 && past > 0 ? hypot(beside, past) : fabs(fmax(beside, past));
}

/// Turned anyhow, or with its axes along the world's but for a tilt that is as small as at rest.
static rw_frame random_turn(void)
{
    rw_bivector angles;
    int style = (int)random_below(3);
    fill_random(angles.c, RW_PLANES, style == 0 ? 3 : style == 1 ? 0.003f : 0);
    rw_bivector quarter = {{(float)random_below(2) * (float)M_PI_2}};
    return rw_rotor_frame(rw_rotor_mul(rw_rotor_of_angles(angles), rw_rotor_of_angles(quarter)));
}

/// Casts b at a, checks the hit, and leaves b there. Returns the normal.
static rw_vector bring_together(piece *a, piece *b)
{
    a->pose.frame = random_turn();
    b->pose.frame = random_turn();
    rw_vector direction = rw_normalize(random_vector(1));
    rw_ray ray = {rw_scale(direction, -8), direction, 8};
    rw_cast_hit hit;
    assert_true(rw_cast_convex(b->convex, &b->pose.frame, &ray, 0, a->convex, &a->pose, &hit));
    b->pose.origin = rw_add_scaled(ray.origin, direction, hit.distance);
    assert_near(gap_across(a, b, hit.normal), 0, 1e-3);
    assert_below(off_surface(a, hit.point), 1e-4);
    assert_below(off_surface(b, hit.point), 1e-4);
    return hit.normal;
}

TEST(contacts_lie_on_both_surfaces_and_hold_the_deepest_point)
{
    if (RW_DIM == 2)
        skip();
    seed_random(RW_DIM);
    for (int trial = 0; trial < TRIALS(600); trial++) {
        rw_convex_kind kind = KINDS[trial % 6];
        describe_case("trial %d, kind %d", trial, kind);
        piece a = kind == RW_CONVEX_CYLINDER ? random_cylinder() : random_piece(kind);
        piece b = random_cylinder();
        rw_vector normal = bring_together(&a, &b);
        float gap = random_between(-0.002f, 0.004f);
        b.pose.origin = rw_add_scaled(b.pose.origin, normal, gap);
        if (fabsf(gap) > 1e-3f && kind != RW_CONVEX_SIMPLEX)
            assert_int_equal(rw_overlap(a.convex, &a.pose, b.convex, &b.pose), gap < 0);

        rw_manifold manifold = collide(&a, &b, 0.02f);
        assert_above(manifold.count, 1);
        assert_near(manifold.separation, gap_across(&a, &b, manifold.normal), 1e-5);
        // A cap that is all but flat keeps its points, which are then not quite its lowest.
        bool is_flat = fabsf(rw_dot(manifold.normal, b.pose.frame.axes[1])) > 0.9999f;
        double dip = is_flat ? rw_contact_tolerance(a.convex, b.convex) : 0;
        assert_near(deepest_of(&manifold), manifold.separation, 3e-4 + dip);
        assert_above(manifold.separation, gap - 1e-3 - dip);
        // The points of a side that lies on an edge stay on its lowest line, beside a slanted edge.
        bool lies = fabsf(rw_dot(manifold.normal, b.pose.frame.axes[1])) < 0.05f;
        // Those of a capsule are a radius from its core along the normal, so inside it if it
        // slants.
        double aside = lies ? 0.05 * b.convex->rim_radius : 0.01;
        for (int k = 0; k < manifold.count; k++) {
            rw_manifold_point point = manifold.points[k];
            rw_vector half = rw_scale(manifold.normal, 0.5f * point.separation);
            assert_below(off_surface(&a, rw_sub(point.position, half)), aside + 0.1 * a.radius);
            assert_below(off_surface(&b, rw_add(point.position, half)), 1e-3);
        }
    }
    rw_shapes_free(&store);
}

RUN_TESTS(cmocka_unit_test(contacts_lie_on_both_surfaces_and_hold_the_deepest_point))
