#include "pieces.h"

#include "algebra/dual.h"
#include "collision/cast.h"
#include "collision/distance.h"
#include "core/tuning.h"
#include "shapes/hull.h"

enum {
    KINDS = RW_CONVEX_SIMPLEX + 1,
    SAMPLES = 12,
};

/// m. The slack of clipping, with room for rounding.
static const double CLOSE = 0.0012;

static piece random_posed(rw_convex_kind kind)
{
    static piece samples[KINDS][SAMPLES];
    piece *sample = &samples[kind][random_below(SAMPLES)];
    if (!sample->convex)
        *sample = random_piece(kind);
    piece p = *sample;
    p.pose = random_pose(1);
    return p;
}

/// Any pair but two simplices.
static void pick_pair(rw_convex_kind first, piece *a, piece *b)
{
    piece one = random_posed(first + random_below(KINDS - first));
    piece other = random_posed(first + random_below(RW_CONVEX_SIMPLEX - first));
    bool swap = random_below(2);
    *a = swap ? other : one;
    *b = swap ? one : other;
}

static rw_gap gap_of(const piece *a, const piece *b)
{
    return rw_gap_between(a->convex, &a->pose, b->convex, &b->pose, INFINITY);
}

/// Moves b to this distance from a, by way of a spot that is well clear of it.
static void bring_to(const piece *a, piece *b, float distance)
{
    rw_vector direction = random_direction();
    b->pose.origin =
        rw_add_scaled(a->pose.origin, direction, (float)touching_distance(a, b, direction) + 0.05f);
    rw_gap gap = gap_of(a, b);
    b->pose.origin = rw_add_scaled(b->pose.origin, gap.normal, distance - gap.distance);
}

/// At most how far a point is outside a piece: 0 or less if the linear program finds it in the
/// core, and else what is left to the spot that the engine names.
static double outside_by(const piece *p, rw_vector point)
{
    rw_gap gap = rw_gap_to_point(p->convex, &p->pose, point, INFINITY);
    if (p->convex->kind == RW_CONVEX_BOX || p->convex->kind == RW_CONVEX_HULL) {
        piece dot = {.count = 1, .pose = p->pose};
        assert_near(touching_distance(p, &dot, rw_sub(gap.point, p->pose.origin)), 1, 0.01);
    }
    assert_near(rw_length(rw_sub(point, gap.point)), fabsf(gap.distance), 1e-5);
    assert_near(rw_dot(gap.point, gap.normal), reach_along(p, gap.normal), CLOSE);
    return gap.distance;
}

/// Checks that a manifold's gap is real, and that its points lie on both pieces.
static void check_manifold(const piece *a, const piece *b, const rw_manifold *m, float margin)
{
    assert_near(rw_length(m->normal), 1, 1e-5);
    assert_near(m->separation, gap_along(a, b, m->normal), CLOSE);
    assert_between(m->count, 0, RW_MAX_POINTS);
    for (const rw_manifold_point *p = m->points; p < m->points + m->count; p++) {
        assert_between(p->separation, m->separation - 1e-5, margin);
        double off = CLOSE * RW_DIM + (m->count == 1 ? fmax(0, m->separation) * 2 : 0);
        assert_below(outside_by(a, rw_add_scaled(p->position, m->normal, -p->separation / 2)), off);
        assert_below(outside_by(b, rw_add_scaled(p->position, m->normal, p->separation / 2)), off);
    }
}

static bool a_facet_separates(const piece *a, const piece *b)
{
    for (int i = 0; i < 2 * RW_DIM && a->convex->kind == RW_CONVEX_BOX; i++)
        if (gap_along(a, b, rw_scale(a->pose.frame.axes[i / 2], i % 2 ? 1 : -1)) > 0)
            return true;
    for (uint32_t f = 0; a->convex->kind == RW_CONVEX_HULL && f < a->convex->hull->facet_count; f++)
        if (gap_along(a, b, rw_rotate(&a->pose.frame, a->convex->hull->facets[f].plane.normal)) > 0)
            return true;
    return false;
}

TEST(touching_or_not_agrees_with_a_linear_program)
{
    int beyond_facets = 0;
    EACH_TRIAL (trial, 3000) {
        piece a, b;
        pick_pair(RW_CONVEX_BOX, &a, &b);
        rw_vector direction = random_direction();
        double touch = touching_distance(&a, &b, direction);
        bool apart = trial % 2;
        float offset = trial % 4 < 2 ? 0.002f : random_between(0.002f, 0.2f);
        b.pose.origin =
            rw_add_scaled(a.pose.origin, direction, (float)touch + (apart ? offset : -offset));
        assert_near(rw_overlap(a.convex, &a.pose, b.convex, &b.pose), !apart, 0);
        assert_above(gap_of(&a, &b).distance * (apart ? 1 : -1), 0);
        rw_manifold manifold = collide(&a, &b, 0);
        // Contacts prefer a facet's normal to one that is better by less than the slack.
        assert_between(manifold.separation, apart ? -CLOSE : -INFINITY, apart ? INFINITY : 0);
        if (trial < 200 && a.convex->kind != RW_CONVEX_SIMPLEX &&
            b.convex->kind != RW_CONVEX_SIMPLEX)
            beyond_facets += apart && !a_facet_separates(&a, &b) && !a_facet_separates(&b, &a);
    }
    assert_between(beyond_facets, RW_DIM > 2 ? 5 : 0, RW_DIM > 2 ? 100 : 0);
}

TEST(a_gap_has_a_separating_plane_and_a_point_on_each_piece)
{
    EACH_TRIAL (trial, 500) {
        piece a, b;
        pick_pair(RW_CONVEX_BALL, &a, &b);
        b.pose.origin = rw_add_scaled(a.pose.origin, random_direction(), random_between(0, 3));
        rw_gap gap = gap_of(&a, &b);
        assert_near(gap.distance, gap_along(&a, &b, gap.normal), CLOSE);
        assert_below(outside_by(&a, gap.point), CLOSE);
        assert_below(outside_by(&b, rw_add_scaled(gap.point, gap.normal, gap.distance)), CLOSE);
        assert_int_equal(rw_overlap(a.convex, &a.pose, b.convex, &b.pose), gap.distance <= 0);
        for (int k = 0; k < 10; k++) // no other way out is shorter
            assert_below(
                gap_along(&a, &b, rw_normalize(rw_add(gap.normal, random_vector(0.2f * k)))),
                gap.distance + CLOSE);
    }
}

TEST(every_pair_has_a_true_manifold_with_the_deepest_point)
{
    EACH_TRIAL (trial, 1000) {
        piece a, b;
        pick_pair(RW_CONVEX_BALL, &a, &b);
        if (trial % 4 == 0) // nearly parallel, as things come to lie
            b.pose.frame =
                rw_compose(&a.pose, &(rw_pose){.frame = rw_rotor_frame(rw_rotor_of_angles(
                                                   random_bivector(trial % 8 ? 0.01f : 0)))})
                    .frame;
        bring_to(&a, &b, random_between(-0.04f, 0.03f));
        float distance = gap_of(&a, &b).distance;
        rw_manifold manifold = collide(&a, &b, RW_CONTACT_MARGIN);
        check_manifold(&a, &b, &manifold, RW_CONTACT_MARGIN);
        assert_below(manifold.separation, distance + CLOSE);
        if (a.convex->kind == RW_CONVEX_BOX && b.convex->kind == RW_CONVEX_BOX &&
            distance > -RW_SLOP)
            continue; // they may only graze
        if (distance < RW_CONTACT_MARGIN - CLOSE)
            assert_between(deepest_of(&manifold), distance - (distance < 0 ? 2 * RW_SLOP : CLOSE),
                           distance + 2 * CLOSE);
    }
}

/// The widest gap along the dual of any n - 1 edges of two boxes.
static double widest_gap(const piece *a, const piece *b)
{
    double widest = -INFINITY;
    for (unsigned chosen = 0; chosen < 1U << 2 * RW_DIM; chosen++) {
        if (__builtin_popcount(chosen) != RW_DIM - 1)
            continue;
        rw_vector edges[RW_DIM];
        for (int k = 0, count = 0; k < 2 * RW_DIM; k++)
            if (chosen >> k & 1)
                edges[count++] = (k < RW_DIM ? a : b)->pose.frame.axes[k % RW_DIM];
        rw_vector axis = rw_normalize(rw_dual_of_wedge(edges));
        widest = fmax(widest, fmax(gap_along(a, b, axis), gap_along(a, b, rw_negate(axis))));
    }
    return widest;
}

TEST(boxes_and_their_hulls_find_the_least_overlap_of_all_axes)
{
    seed_random(1);
    piece a = random_piece(RW_CONVEX_BOX), b = random_piece(RW_CONVEX_BOX);
    piece hull_a = as_hull(a), hull_b = as_hull(b);
    EACH_TRIAL (trial, 4000 >> RW_DIM) {
        a.pose = random_pose(1);
        b.pose = random_pose(1);
        bring_to(&a, &b, random_between(-0.1f, -0.02f));
        hull_a.pose = a.pose;
        hull_b.pose = b.pose;
        double widest = widest_gap(&a, &b);
        rw_manifold manifold = collide(&a, &b, RW_CONTACT_MARGIN);
        check_manifold(&a, &b, &manifold, RW_CONTACT_MARGIN);
        assert_near(manifold.separation, widest, 0.1 * RW_SLOP);
        assert_near(collide(&hull_a, &hull_b, RW_CONTACT_MARGIN).separation, widest, 1e-4);
        if (widest < -RW_SLOP)
            assert_above(manifold.count, 1);
    }
}

/// Checks that a piece stands on points that surround a spot, with this much room to every side.
static void assert_held_around(const rw_manifold *manifold, rw_vector spot, double room)
{
    assert_above(fabsf(manifold->normal.c[1]), 0.999);
    rw_vector feet[RW_MAX_POINTS], origin = {0};
    for (int k = 0; k < manifold->count; k++)
        feet[k] = rw_reject(rw_sub(manifold->points[k].position, spot), rw_axis(1));
    for (int k = 0; k < 10; k++) {
        rw_vector direction = rw_normalize(rw_reject(random_vector(1), rw_axis(1)));
        assert_above(last_touch(RW_DIM, feet->c, manifold->count, origin.c, 1, direction.c), room);
    }
}

static rw_frame random_yaw(float magnitude)
{
    return rw_rotor_frame(
        rw_rotor_of_angles(rw_bivector_reject(random_bivector(magnitude), rw_axis(1))));
}

TEST(a_resting_cube_is_held_all_round)
{
    piece cubes[2] = {box_piece(rw_uniform(0.5f)), as_hull(box_piece(rw_uniform(0.5f)))};
    const rw_shape *plane = shape_of((rw_shape_def){RW_HALF_SPACE, .half_space = {{0, 1}}});
    EACH_TRIAL (trial, 120) {
        piece below = cubes[trial % 2], above = cubes[trial / 2 % 2];
        below.pose.origin.c[1] = -0.5f;
        if (trial % 5 == 0)
            below = (piece){.convex = &plane->parts->convex, .pose = plane->parts->pose};
        above.pose = (rw_pose){random_vector(0.05f), random_yaw(trial % 3 ? 1 : 0.001f)};
        above.pose.origin.c[1] = 0.5f - random_between(0, 0.03f);
        rw_manifold manifold = collide(&below, &above, RW_CONTACT_MARGIN);
        assert_held_around(&manifold, above.pose.origin, 0.1);
        for (int k = 0; k < manifold.count; k++)
            assert_near(manifold.points[k].separation, above.pose.origin.c[1] - 0.5, 1e-5);
    }
}

TEST(a_prism_of_many_sides_is_held_all_round)
{
    seed_random(1);
    piece below = {.count = RW_DIM < 5 ? 128 : 32};
    for (int k = 0; k < below.count; k++) {
        int half = below.count / 2;
        rw_vector rim = k < half / 2 ? rw_normalize(rw_reject(random_vector(1), rw_axis(1)))
                                     : rw_negate(below.points[k - half / 2]);
        below.points[k] =
            rw_add_scaled(rw_reject(rim, rw_axis(1)), rw_axis(1), k < half ? 0.5f : -0.5f);
    }
    below = as_hull(below);
    EACH_TRIAL (trial, 20) {
        piece above = below;
        above.pose = (rw_pose){
            rw_add_scaled(rw_reject(random_vector(0.03f), rw_axis(1)), rw_axis(1), 0.999f),
            random_yaw(1)};
        rw_manifold manifold = collide(&below, &above, RW_CONTACT_MARGIN);
        check_manifold(&below, &above, &manifold, RW_CONTACT_MARGIN);
        assert_held_around(&manifold, above.pose.origin, RW_DIM < 5 ? 0.2 : 0.005);
    }
}

TEST(a_lying_capsule_is_held_at_both_ends)
{
    const rw_shape *plane = shape_of((rw_shape_def){RW_HALF_SPACE, .half_space = {{1}}});
    piece beds[] = {capsule_piece(0.5f, 0.5f),
                    box_piece(rw_uniform(0.5f)),
                    as_hull(box_piece(rw_uniform(0.5f))),
                    {.convex = &plane->parts->convex, .pose = {{{0.5f}}, rw_identity_frame()}}};
    piece capsule = capsule_piece(0.25f, 1);
    capsule.pose.origin.c[0] = 0.749f;
    for (int k = 0; k < 4; k++) {
        rw_manifold manifold = collide(&capsule, &beds[k], RW_CONTACT_MARGIN);
        assert_int_equal(manifold.count, 2);
        assert_near(manifold.normal.c[0], -1, 1e-6);
        assert_near(manifold.points[0].position.c[1] * manifold.points[1].position.c[1],
                    k < 3 ? -0.25 : -1, 1e-3);
        assert_near(deepest_of(&manifold), -0.001, 1e-6);
    }
}

TEST(boxes_that_graze_along_an_edge_do_not_catch)
{
    piece tile = box_piece(rw_uniform(0.5f)), slider = tile;
    slider.pose.origin = (rw_vector){{-0.9995f, 0.998f}};
    assert_int_equal(collide(&tile, &slider, RW_CONTACT_MARGIN).count, 0);
    slider.pose.origin.c[0] = -0.99f;
    rw_manifold manifold = collide(&tile, &slider, RW_CONTACT_MARGIN);
    assert_int_equal(manifold.count, RW_MAX_POINTS);
    assert_near(manifold.normal.c[1], 1, 1e-6);
}

TEST(pieces_with_the_same_centre_find_a_way_out)
{
    EACH_TRIAL (trial, 100) {
        piece a, b;
        pick_pair(RW_CONVEX_BALL, &a, &b);
        b.pose = trial % 2 ? a.pose : (rw_pose){a.pose.origin, b.pose.frame};
        rw_manifold manifold = collide(&a, &b, RW_CONTACT_MARGIN);
        assert_near(rw_length(manifold.normal), 1, 1e-5);
        assert_near(manifold.separation, gap_along(&a, &b, manifold.normal), CLOSE);
        assert_below(deepest_of(&manifold), 0);
    }
}

TEST(bounds_are_tight)
{
    EACH_TRIAL (trial, 100) {
        piece p = random_posed(trial % KINDS);
        rw_bounds bounds = rw_convex_bounds(p.convex, &p.pose);
        for (int i = 0; i < RW_DIM; i++) {
            assert_near(bounds.high.c[i], reach_along(&p, rw_axis(i)), CLOSE);
            assert_near(bounds.low.c[i], -reach_along(&p, rw_negate(rw_axis(i))), CLOSE);
        }
    }
}

TEST(a_cast_piece_stops_where_it_first_touches)
{
    EACH_TRIAL (trial, 500) {
        piece a, b;
        pick_pair(RW_CONVEX_BALL, &a, &b);
        rw_vector away = random_direction();
        rw_ray ray = {rw_add_scaled(a.pose.origin, away, 10), rw_negate(away), 20};
        rw_cast_hit impact;
        assert_true(rw_cast_convex(b.convex, &b.pose.frame, &ray, 0, a.convex, &a.pose, &impact));
        if (a.radius + b.radius == 0)
            assert_near(impact.distance, 10 - touching_distance(&a, &b, away), 0.01);
        b.pose.origin = rw_add_scaled(ray.origin, ray.direction, impact.distance);
        assert_near(gap_along(&a, &b, impact.normal), 0, CLOSE);
        assert_below(outside_by(&a, impact.point), CLOSE);
        assert_below(outside_by(&b, impact.point), CLOSE);
        ray.length = impact.distance - 0.01f;
        assert_false(rw_cast_convex(b.convex, &b.pose.frame, &ray, 0, a.convex, &a.pose, &impact));
    }
}

TEST(a_ray_meets_what_a_cast_point_meets)
{
    int hits = 0;
    EACH_TRIAL (trial, 1000) {
        piece p = random_posed(trial % KINDS);
        rw_ray ray = {rw_add(p.pose.origin, random_vector(trial % 2 ? 3 : 0.7f)), .length = 20};
        ray.direction =
            rw_normalize(rw_sub(rw_add(p.pose.origin, random_vector(0.4f)), ray.origin));
        rw_cast_hit impact, expected = {0};
        bool hit = rw_cast_ray(&ray, p.convex, &p.pose, &impact);
        bool inside = outside_by(&p, ray.origin) < 0;
        assert_int_equal(hit, !inside && rw_cast_convex(&(rw_convex){0}, &p.pose.frame, &ray, 0,
                                                        p.convex, &p.pose, &expected));
        if (!hit)
            continue;
        hits++;
        assert_near(impact.distance, expected.distance, 0.01);
        assert_below(outside_by(&p, impact.point), CLOSE);
        assert_near(rw_dot(impact.point, impact.normal), reach_along(&p, impact.normal), CLOSE);
    }
    assert_between(hits, 100, 900);
}

RUN_TESTS(cmocka_unit_test(touching_or_not_agrees_with_a_linear_program),
          cmocka_unit_test(a_gap_has_a_separating_plane_and_a_point_on_each_piece),
          cmocka_unit_test(every_pair_has_a_true_manifold_with_the_deepest_point),
          cmocka_unit_test(boxes_and_their_hulls_find_the_least_overlap_of_all_axes),
          cmocka_unit_test(a_resting_cube_is_held_all_round),
          cmocka_unit_test(a_prism_of_many_sides_is_held_all_round),
          cmocka_unit_test(a_lying_capsule_is_held_at_both_ends),
          cmocka_unit_test(boxes_that_graze_along_an_edge_do_not_catch),
          cmocka_unit_test(pieces_with_the_same_centre_find_a_way_out),
          cmocka_unit_test(bounds_are_tight),
          cmocka_unit_test(a_cast_piece_stops_where_it_first_touches),
          cmocka_unit_test(a_ray_meets_what_a_cast_point_meets))
