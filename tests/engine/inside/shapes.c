#include "pieces.h"

#include <string.h>

#include "algebra/dual.h"

static rw_shape_def polytope(const char *name, float edge)
{
    return (rw_shape_def){.kind = RW_POLYTOPE, .polytope = {name, edge}};
}

static const rw_polyhedron *outline_of(rw_shape_def def)
{
    return rw_shape_polyhedron(shape_of(def), 0);
}

static void assert_counts(const rw_polyhedron *outline, int vertices, int edges, int facets)
{
    assert_int_equal(outline->vertex_count, vertices);
    assert_int_equal(outline->edge_count, edges);
    assert_int_equal(outline->facet_count, facets);
}

static rw_vector item(const float *values, uint32_t index)
{
    return rw_vector_from(&values[(size_t)index * RW_DIM]);
}

/// The mean square of a shape's points along a direction, from its centre.
static double variance_along(const rw_shape *shape, rw_vector direction)
{
    rw_vector parts = rw_unrotate(&shape->principal, direction);
    return rw_dot(rw_stretch(parts, parts), shape->variances);
}

static void assert_refused(rw_shape_def def, const char *field, const char *reason)
{
    rw_shapes shapes = {0};
    rw_shape *shape;
    rw_error error;
    assert_int_equal(rw_shapes_acquire(&shapes, &(rw_tables){0}, &def, &shape, &error), RW_INVALID);
    assert_string_equal(error.field, field);
    if (!strstr(error.reason, reason))
        fail_msg("\"%s\" does not say \"%s\"", error.reason, reason);
    assert_int_equal(rw_shapes_acquire(&shapes, &(rw_tables){0}, &def, &shape, NULL), RW_INVALID);
    assert_int_equal(rw_pool_size(&shapes.all), 0);
    rw_shapes_free(&shapes);
}

static void check_regular(const char *name, double volume, double inertia, int vertices, int edges,
                          int facets)
{
    describe_case("%s in %dD", name, RW_DIM);
    const rw_shape *shape = shape_of(polytope(name, 1));
    assert_near(shape->volume / volume, 1, 1e-5);
    assert_near(shape->moments.c[0] / inertia, 1, 1e-5);
    assert_true(shape->isotropic && !shape->skewed && !shape->parts->placed);
    const rw_polyhedron *outline = rw_shape_polyhedron(shape, 0);
    assert_counts(outline, vertices, edges, facets);
    for (const uint32_t *ends = outline->edges; edges-- > 0; ends += 2)
        assert_near(
            rw_length(rw_sub(item(outline->vertices, ends[0]), item(outline->vertices, ends[1]))),
            1, 1e-5);
}

TEST(regular_polytopes_have_their_known_measures)
{
    const int n = RW_DIM;
    const double root5 = sqrt(5), factorial = tgamma(n + 1), cube = pow(sqrt(2), n);
    check_regular("simplex", sqrt(n + 1) / factorial / cube, 1.0 / (n + 1) / (n + 2), n + 1,
                  n * (n + 1) / 2, n + 1);
    check_regular("cube", 1, 1 / 6.0, 1 << n, n << (n - 1), 2 * n);
    check_regular("orthoplex", cube / factorial, 2.0 / (n + 1) / (n + 2), 2 * n, 2 * n * (n - 1),
                  1 << n);
    if (n == 3) {
        check_regular("dodecahedron", (15 + 7 * root5) / 4, (95 + 39 * root5) / 300, 20, 30, 12);
        check_regular("icosahedron", 5 * (3 + root5) / 12, (3 + root5) / 20, 12, 30, 20);
    }
    if (n == 4) {
        check_regular("5-cell", root5 / 96, 1 / 30.0, 5, 10, 5);
        check_regular("Tesseract", 1, 1 / 6.0, 16, 32, 8);
        check_regular("16-cell", 1 / 6.0, 1 / 15.0, 8, 24, 16);
        check_regular("24-cell", 2, 13 / 60.0, 24, 96, 24);
        check_regular("600-cell", 25 * (2 + root5) / 4, (12 + 5 * root5) / 30, 120, 720, 600);
        check_regular("120-cell", 15 * (105 + 47 * root5) / 4, (635 + 282 * root5) / 300, 600, 1200,
                      120);
    }
}

TEST(balls_and_capsules_have_the_measures_of_their_slices)
{
    for (int half_length = 0; half_length < 3; half_length++) {
        const double r = 0.7, step = (half_length + r) / 1e5;
        double volume = 0, along = 0, across = 0;
        for (int k = 0; k < 100000; k++) {
            double y = (k + 0.5) * step, square = r * r - pow(fmax(0, y - half_length), 2);
            double slice =
                2 * step * pow(M_PI * square, (RW_DIM - 1) / 2.0) / tgamma((RW_DIM + 1) / 2.0);
            volume += slice;
            along += slice * y * y;
            across += slice * square / (RW_DIM + 1);
        }
        const rw_shape *shape = shape_of(
            half_length ? (rw_shape_def){.kind = RW_CAPSULE, .capsule = {0.7f, (float)half_length}}
                        : (rw_shape_def){.kind = RW_BALL, .ball = {0.7f}});
        assert_near(shape->volume / volume, 1, 1e-5);
        assert_near(shape->moments.c[0] * volume / (along + across), 1, 1e-5);
        assert_int_equal(shape->isotropic, half_length == 0 || RW_DIM == 2);
    }
}

/// Checks a shape against a box of these extents and this pose.
static void assert_weighs_as_box(const rw_shape *shape, rw_vector half, const rw_pose *pose)
{
    double volume = 1;
    for (int i = 0; i < RW_DIM; i++)
        volume *= 2 * half.c[i];
    assert_near(shape->volume / volume, 1, 2e-5);
    assert_below(rw_length(rw_sub(shape->centre, pose->origin)), 1e-5);
    assert_near(rw_signed_volume(shape->principal.axes), 1, 1e-5);
    for (int k = 0; k < 8; k++) {
        rw_vector direction = random_direction();
        rw_vector parts = rw_stretch(rw_unrotate(&pose->frame, direction), half);
        assert_near(variance_along(shape, direction), rw_dot(parts, parts) / 3, 1e-5);
    }
    assert_above(shape->outer_radius, rw_length(half) - 1e-5);
}

TEST(a_turned_box_is_found_among_repeated_inner_and_boundary_points)
{
    EACH_TRIAL (trial, RW_DIM < 5 ? 30 : 3) {
        rw_vector half = random_extents(), points[MOST_POINTS];
        rw_pose pose = trial ? random_pose(2) : (rw_pose){.frame = rw_identity_frame()};
        int count = list_corners(half, points + 12) + 12;
        for (int k = 0; k < 12; k++) { // from inside to corners, by way of facets and edges
            points[k] = rw_stretch(random_vector(1), half);
            for (int i = 0; i < k % (RW_DIM + 1); i++)
                points[k].c[i] = half.c[i];
        }
        for (int k = 0; k < count; k++)
            points[k] = rw_to_world(&pose, points[k]);
        const rw_shape *shape = shape_of(hull_def(points, count));
        assert_weighs_as_box(shape, half, &pose);
        assert_counts(rw_shape_polyhedron(shape, 0), 1 << RW_DIM, RW_DIM << (RW_DIM - 1),
                      2 * RW_DIM);
    }
}

TEST(coordinates_typed_with_four_decimals_give_whole_facets)
{
    const rw_polyhedron *exact = outline_of(polytope(RW_DIM == 3   ? "dodecahedron"
                                                     : RW_DIM == 4 ? "24-cell"
                                                                   : "cube",
                                                     2));
    EACH_TRIAL (trial, RW_DIM < 5 ? 20 : 1) {
        rw_pose pose = random_pose(1);
        rw_vector points[MOST_POINTS];
        for (uint32_t k = 0; k < exact->vertex_count; k++) {
            points[k] = rw_to_world(&pose, item(exact->vertices, k));
            for (int i = 0; i < RW_DIM; i++)
                points[k].c[i] = roundf(points[k].c[i] * 1e4f) / 1e4f;
        }
        assert_counts(outline_of(hull_def(points, (int)exact->vertex_count)),
                      (int)exact->vertex_count, (int)exact->edge_count, (int)exact->facet_count);
    }
}

/// Checks that an outline holds all the points, and that its parts fit together.
static void check_outline(const rw_polyhedron *outline, const rw_vector *points, int count)
{
    for (uint32_t f = 0; f < outline->facet_count; f++) {
        rw_vector normal = item(outline->normals, f);
        float highest = -INFINITY;
        for (int k = 0; k < count; k++)
            highest = rw_max(highest, rw_dot(normal, points[k]));
        assert_near(highest, outline->offsets[f], 5e-4);
        assert_above(outline->facet_starts[f + 1] - outline->facet_starts[f], RW_DIM);
        for (uint32_t k = outline->facet_starts[f]; k < outline->facet_starts[f + 1]; k++)
            assert_near(rw_dot(normal, item(outline->vertices, outline->facet_vertices[k])),
                        outline->offsets[f], 5e-4);
    }
    assert_above(2 * outline->edge_count, RW_DIM * outline->vertex_count);
    if (RW_DIM == 2)
        assert_counts(outline, (int)outline->facet_count, (int)outline->facet_count,
                      (int)outline->vertex_count);
    if (RW_DIM == 3) // Euler
        assert_int_equal(outline->vertex_count + outline->facet_count, outline->edge_count + 2);
}

TEST(the_outline_of_random_points_is_whole)
{
    static rw_vector points[1000];
    EACH_TRIAL (trial, RW_DIM < 4 ? 100 : 20) {
        int most = trial % 10 > 1 ? 20 : RW_DIM < 4 ? 990 : 1600 >> RW_DIM;
        int count = RW_DIM + 1 + (int)random_below((uint32_t)most);
        for (int k = 0; k < count; k++)
            points[k] = trial % 2 ? random_direction() : random_vector(1);
        check_outline(outline_of(hull_def(points, count)), points, count);
    }
}

TEST(a_box_cut_into_parts_weighs_as_the_whole)
{
    EACH_TRIAL (trial, RW_DIM < 5 ? 10 : 2) {
        rw_vector half = random_extents(), corners[MOST_POINTS];
        rw_rotor rotor = random_rotor();
        rw_pose pose = {random_vector(2), rw_rotor_frame(rotor)};
        rw_vector small = half, large = half;
        small.c[0] *= 0.25f;
        large.c[0] *= 0.75f;
        int count = list_corners(large, corners);
        for (int k = 0; k < count; k++) // a hull whose origin is not its centre, and not turned
            corners[k] = rw_to_world(&pose, rw_add_scaled(corners[k], rw_axis(0), -small.c[0]));
        rw_part_def parts[2] = {{.shape = box_def(small)}, {.shape = hull_def(corners, count)}};
        rw_vector_write(rw_to_world(&pose, rw_scale(rw_axis(0), large.c[0])), parts[0].position);
        memcpy(parts[0].rotor, rotor.c, sizeof rotor);
        const rw_shape *shape = shape_of((rw_shape_def){RW_COMPOUND, .compound = {parts, 2}});
        assert_weighs_as_box(shape, half, &pose);
        assert_null(rw_shape_polyhedron(shape, 0));
        assert_int_equal(rw_shape_polyhedron(shape, 1)->facet_count, 2 * RW_DIM);
    }
}

TEST(equal_shapes_are_shared_and_outlive_what_they_were_given)
{
    rw_shapes shapes = {0};
    rw_vector *points = calloc(RW_DIM + 1, sizeof *points);
    for (int i = 0; i < RW_DIM; i++)
        points[i] = rw_axis(i);
    rw_part_def part = {.shape = hull_def(points, RW_DIM + 1)};
    rw_shape_def def = {RW_COMPOUND, .compound = {&part, 1}};
    rw_shape *first, *second, *other;
    assert_int_equal(rw_shapes_acquire(&shapes, &(rw_tables){0}, &def, &first, NULL), RW_OK);
    points[0].c[0] = 2;
    assert_int_equal(rw_shapes_acquire(&shapes, &(rw_tables){0}, &def, &other, NULL), RW_OK);
    free(points);
    assert_int_equal(rw_shapes_acquire(&shapes, &(rw_tables){0}, &first->def, &second, NULL),
                     RW_OK);
    assert_ptr_equal(first, second);
    assert_near(other->volume / first->volume, 2, 1e-6);
    rw_shapes_release(&shapes, first);
    rw_shapes_release(&shapes, other);
    assert_int_equal(rw_pool_size(&shapes.all), 2);
    rw_shapes_release(&shapes, second);
    assert_int_equal(rw_pool_size(&shapes.all), 0);
    rw_shapes_free(&shapes);
}

TEST(bad_sizes_and_names_are_refused)
{
    assert_refused((rw_shape_def){RW_BALL, .ball = {0}}, "ball.radius", "positive");
    assert_refused((rw_shape_def){RW_BOX, .box = {{1, NAN}}}, "box.half_extents[1]", "NaN");
    assert_refused((rw_shape_def){.kind = RW_HALF_SPACE}, "half_space.normal", "zero");
    assert_refused((rw_shape_def){RW_CAPSULE, .capsule = {1, -1}}, "capsule.half_length", "least");
    assert_refused((rw_shape_def){.kind = 99}, "shape.kind", "99");
    assert_refused(polytope("hexagon", 1), "polytope.name", "simplex, cube, orthoplex");
    assert_refused(polytope(RW_DIM == 4 ? NULL : "24-cell", 1), "polytope.name", "no regular");
    assert_refused(polytope("cube", INFINITY), "polytope.edge", "infinite");
}

TEST(flat_empty_and_oversized_hulls_are_refused)
{
    static rw_vector points[RW_MAX_HULL_POINTS + 1];
    assert_refused(hull_def(points, 0), "hull.points", "empty");
    assert_refused(hull_def(points, RW_DIM), "hull.points", "at least");
    assert_refused(hull_def(points, 20), "hull.points", "span only 0");
    assert_refused(hull_def(points, RW_MAX_HULL_POINTS + 1), "hull.points", "at most 100000");
    seed_random(1);
    rw_vector normal = random_direction();
    for (int k = 0; k < 20; k++)
        points[k] = rw_reject(random_vector(10), normal);
    assert_refused(hull_def(points, 20), "hull.points", "flat");
    points[3].c[1] = NAN;
    assert_refused(hull_def(points, 20), "hull.points[3][1]", "NaN");
    for (int k = 0; k < 5000; k++)
        points[k] = random_direction();
    assert_refused(hull_def(points, 5000), "hull.points", "fewer points");
    for (int k = 0; k < 1100 && RW_DIM > 3; k++) // a curve on which the facets grow fastest
        for (int i = 0; i < RW_DIM; i++)
            points[k].c[i] = (float)cos((1 + (i >> 1)) * k * 2 * M_PI / 1100 + i % 2 * M_PI_2);
    assert_refused(hull_def(points, RW_DIM > 3 ? 1100 : 3000), "hull.points", "fewer points");
}

TEST(a_bad_part_is_named)
{
    rw_vector points[RW_DIM + 1] = {0};
    rw_part_def parts[2] = {{.shape = polytope("simplex", 1)},
                            {.shape = hull_def(points, RW_DIM + 1)}};
    rw_shape_def def = {RW_COMPOUND, .compound = {parts, 2}};
    assert_refused(def, "compound.parts[1].hull.points", "flat");
    parts[1].shape = def;
    assert_refused(def, "compound.parts[1].shape", "must be a ball");
    parts[0].rotor[0] = 2;
    assert_refused(def, "compound.parts[0].rotor", "rotation");
    def.compound.part_count = 0;
    assert_refused(def, "compound.parts", "empty");
}

TEST(bad_meshes_are_refused)
{
    rw_vector points[RW_DIM] = {0};
    uint32_t corners[RW_DIM] = {0};
    rw_shape_def def = {RW_MESH, .mesh = {points->c, corners, RW_DIM, 1}};
    assert_refused(def, "mesh.simplices", "without area");
    corners[1] = RW_DIM;
    assert_refused(def, "mesh.simplices[1]", "the points are 0 to");
    def = (rw_shape_def){RW_HEIGHT_FIELD, .height_field = {.heights = points->c}};
    for (int k = 0; k < RW_DIM - 1; k++)
        def.height_field.spacing[k] = 0.01f;
    assert_refused(def, "height_field.counts", "at least 2");
    for (int k = 0; k < RW_DIM - 1; k++)
        def.height_field.counts[k] = 2000000;
    assert_refused(def, "height_field.counts", "at most 1048576 simplices");
}

RUN_TESTS(cmocka_unit_test(regular_polytopes_have_their_known_measures),
          cmocka_unit_test(balls_and_capsules_have_the_measures_of_their_slices),
          cmocka_unit_test(a_turned_box_is_found_among_repeated_inner_and_boundary_points),
          cmocka_unit_test(coordinates_typed_with_four_decimals_give_whole_facets),
          cmocka_unit_test(the_outline_of_random_points_is_whole),
          cmocka_unit_test(a_box_cut_into_parts_weighs_as_the_whole),
          cmocka_unit_test(equal_shapes_are_shared_and_outlive_what_they_were_given),
          cmocka_unit_test(bad_sizes_and_names_are_refused),
          cmocka_unit_test(flat_empty_and_oversized_hulls_are_refused),
          cmocka_unit_test(a_bad_part_is_named), cmocka_unit_test(bad_meshes_are_refused))
