/// Capsules, hulls, compounds and meshes in a running world.
#include "support/worlds.h"

static rw_body_def body_with(rw_shape_def shape, float y)
{
    rw_body_def def = rw_default_body_def();
    def.shape = shape;
    def.position[1] = y;
    return def;
}

static rw_body_def askew(uint32_t n, rw_body_def def)
{
    float angles[RW_MAX_PLANES];
    fill_random(angles, RW_MAX_PLANES, 3);
    assert_ok(rw_rotor_from_angles(n, angles, def.rotor, NULL));
    return def;
}

/// Its points last until the next call.
static rw_shape_def cube_hull(uint32_t n, float centre)
{
    static float points[6 << 6];
    for (uint32_t k = 0; k < n << n; k++)
        points[k] = centre + (k / n >> k % n & 1 ? 0.5f : -0.5f);
    return (rw_shape_def){.kind = RW_HULL, .hull = {points, 1U << n}};
}

/// Level ground of cells 1.3 m wide, with more of them along x. Its heights last likewise.
static rw_body_def level_field(uint32_t n, uint32_t cells)
{
    static float heights[4096];
    rw_body_def def =
        body_with((rw_shape_def){RW_HEIGHT_FIELD, .height_field.heights = heights}, 0);
    def.kind = RW_STATIC;
    for (uint32_t k = 0; k < n - 1; k++) {
        def.shape.height_field.counts[k] = k == 0 ? cells + 1 : n < 5 ? 4 : 2;
        def.shape.height_field.spacing[k] = k > 0 && n >= 5 ? 3 : 1.3f;
    }
    return def;
}

static double lowest_offset(const rw_polyhedron *solid)
{
    double lowest = INFINITY;
    for (uint32_t f = 0; f < solid->facet_count; f++)
        lowest = fmin(lowest, solid->offsets[f]);
    return lowest;
}

static void step_until_asleep(rw_world *world, double most_seconds)
{
    for (int tick = 0; rw_world_counts(world).awake_bodies > 0; tick++) {
        assert_below(tick, most_seconds * TICKS_A_SECOND);
        rw_world_step(world);
    }
}

TEST(the_regular_4_polytopes_come_to_rest_on_a_cell_and_sleep)
{
    SKIP_WITHOUT_4D();
    // The distance of a cell from the centre, at edge 1, is from Coxeter's Regular Polytopes.
    const double phi = (1 + sqrt(5)) / 2;
    const struct {
        const char *name;
        float edge;
        double inradius;
    } polytopes[] = {
        {"5-cell", 1.5f, 1 / sqrt(40)},       {"tesseract", 1, 0.5},
        {"16-cell", 1, 1 / sqrt(8)},          {"24-cell", 0.8f, 1 / sqrt(2)},
        {"120-cell", 0.25f, pow(phi, 4) / 2}, {"600-cell", 0.6f, pow(phi, 3) / sqrt(8)},
    };
    for (int trial = 0; trial < 24; trial++) {
        const char *name = polytopes[trial % 6].name;
        float edge = polytopes[trial % 6].edge;
        describe_case("%s, trial %d", name, trial);
        seed_random((uint64_t)trial + 1);
        rw_world *world = trial < 12 ? world_with_ground(4) : make_world(rw_default_world_def(4));
        if (trial >= 12)
            add(world, slab_at(-1, 1, 50));
        uint32_t id = add(
            world, askew(4, body_with((rw_shape_def){RW_POLYTOPE, .polytope = {name, edge}}, 2)));
        step_until_asleep(world, 20);
        double inradius = edge * polytopes[trial % 6].inradius;
        assert_near(lowest_offset(rw_world_polyhedron(world, id, 0)), inradius, 1e-5);
        assert_near(body_of(world, id).position[1], inradius, 0.001);
        rw_world_destroy(world);
    }
}

static rw_body_def top_of_tower(uint32_t n, rw_shape_def cube)
{
    seed_random(n);
    rw_world *world = sleepless_world_with_ground(n);
    uint32_t top = 0;
    for (int level = 0; level < 10; level++) {
        rw_body_def def = body_with(cube, 0);
        fill_random(def.position, n, level < 9 ? 0.02f : 0);
        def.position[1] = 0.5f + (float)level;
        top = add(world, def);
    }
    step_seconds(world, 10);
    rw_body_def def = body_of(world, top);
    rw_world_destroy(world);
    return def;
}

TEST(a_cube_given_as_a_hull_stacks_like_a_box)
{
    EACH_DIMENSION (n, 2) {
        rw_body_def hull = top_of_tower(n, cube_hull(n, 0));
        rw_body_def box = top_of_tower(n, cube_at(0, 0, 0.5f).shape);
        assert_below(off_axis(hull.position), 0.02);
        assert_near(hull.position[1], 9.5, 0.05);
        assert_near(hull.position[1], box.position[1], 0.005);
    }
}

TEST(a_hull_turns_about_its_centre_of_mass_and_not_its_origin)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = empty_space(n);
        rw_body_def def = body_with(cube_hull(n, 2), 0);
        def.spin[0] = (float)M_PI;
        uint32_t id = add(world, def);
        step_seconds(world, 1);
        for (uint32_t i = 0; i < n; i++)
            assert_near(body_of(world, id).position[i], i < 2 ? 4 : 0, 1e-3);
        rw_world_destroy(world);
    }
}

TEST(capsules_lie_down_and_a_table_stands)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = make_world(rw_default_world_def(n));
        add(world, slab_at(-1, 1, 50));
        rw_body_def log = body_with((rw_shape_def){RW_CAPSULE, .capsule = {0.2f, 0.6f}}, 1);
        log.position[0] = 10;
        log.spin[0] = 1;
        log.angular_damping = 1;
        rw_part_def parts[3] = {{.shape = slab_at(0, 0.1f, 1).shape}};
        for (int k = 1; k < 3; k++) { // two walls under a top
            parts[k] =
                (rw_part_def){.shape = slab_at(0, 0.5f, 1).shape, {k == 1 ? -0.9f : 0.9f, -0.6f}};
            parts[k].shape.box.half_extents[0] = 0.1f;
        }
        uint32_t lying = add(world, log), under = add(world, ball_at(0, 0.4f, 0.4f));
        uint32_t table =
            add(world, body_with((rw_shape_def){RW_COMPOUND, .compound = {parts, 3}}, 1.3f));
        step_until_asleep(world, 20);
        assert_near(body_of(world, lying).position[1], 0.2, 0.002);
        assert_near(body_of(world, table).position[1], 1.1, 0.002);
        assert_below(off_axis(body_of(world, under).position), 1e-4);
        rw_world_destroy(world);
    }
}

/// Lets a body settle, pushes it along x without friction, and checks that nothing deflects it.
static void check_crossing(uint32_t n, rw_body_def def, float speed)
{
    rw_world_def settings = rw_default_world_def(n);
    settings.allow_sleep = false;
    rw_world *world = make_world(settings);
    set_material(world, "default", 0, 0);
    add(world, level_field(n, 5));
    def.position[0] = -2.2f;
    def.position[2] = n > 2 ? 0.17f : 0;
    uint32_t id = add(world, def);
    step_seconds(world, 0.5);
    rw_body_def start = body_of(world, id);
    start.velocity[0] = speed;
    rewrite(world, start);
    for (int tick = 0; (float)tick < 3.5f / speed * TICKS_A_SECOND; tick++) {
        rw_world_step(world);
        rw_body_def now = body_of(world, id);
        assert_near(now.position[1], def.position[1], 0.001);
        assert_near(now.velocity[1], 0, 0.01);
        assert_near(now.velocity[0], speed, 0.002 * speed);
        assert_below(length_of(now.spin, rw_plane_count(n)), 0.02);
    }
    rw_world_destroy(world);
}

TEST(balls_boxes_hulls_and_capsules_cross_a_flat_mesh_without_a_bump)
{
    EACH_DIMENSION (n, 2) {
        rw_body_def bodies[] = {
            ball_at(0, 0.5f, 0.5f), ball_at(0, 0.05f, 0.05f), cube_at(0, 0.3f, 0.3f),
            body_with(cube_hull(n, 0), 0.5f),
            body_with((rw_shape_def){RW_CAPSULE, .capsule = {0.3f, 0.5f}}, 0.8f)};
        bodies[4].locked_planes = (1U << rw_plane_count(n)) - 1;
        for (int trial = 0; trial < 15; trial++) {
            float speed = trial < 5 ? 20 : trial < 10 ? 4 : 0.4f;
            describe_case("%uD, body %d at %g m/s", n, trial % 5, speed);
            if (n < 5 || (speed > 1 && (n < 6 || trial % 5 < 2)))
                check_crossing(n, bodies[trial % 5], speed);
        }
    }
}

TEST(a_mesh_of_loose_triangles_is_as_smooth_and_its_rim_is_solid)
{
    const float points[] = {-2, 0, -2, 2, 0, -2, 2, 0, 2, 2, 0, 2, -2, 0, -2, -2, 0, 2};
    const uint32_t triangles[] = {0, 1, 2, 3, 4, 5, 0, 0, 1};
    rw_world *world = make_world(rw_default_world_def(3));
    set_material(world, "default", 0, 0);
    rw_body_def floor = body_with((rw_shape_def){RW_MESH, .mesh = {points, triangles, 6, 3}}, 0);
    floor.kind = RW_STATIC;
    add(world, floor);
    rw_body_def slider = cube_at(-1.5f, 0.25f, 0.25f), striker = ball_at(4, 0, 0.25f);
    slider.velocity[0] = 3;
    striker.velocity[0] = -3;
    striker.position[2] = 1.5f;
    striker.gravity_scale = 0;
    uint32_t ids[] = {add(world, slider), add(world, striker)};
    step_seconds(world, 1);
    assert_near(body_of(world, ids[0]).position[0], 1.5, 0.005);
    assert_near(body_of(world, ids[1]).position[0], 2.25, 0.01);
    rw_world_destroy(world);
}

TEST(a_box_slides_over_a_gentle_hill_and_keeps_its_speed)
{
    EACH_DIMENSION (n, 2) {
        if (n > 4)
            break;
        static float heights[41 * 6 * 6];
        rw_body_def hill = body_with(
            (rw_shape_def){RW_HEIGHT_FIELD, .height_field = {heights, {41, 6, 6}, {0.4f, 1, 1}}},
            0);
        hill.kind = RW_STATIC;
        for (int k = 0; k < 41 * 6 * 6; k++)
            heights[k] =
                k % 41 > 8 && k % 41 < 32 ? 0.05f * (1 + cosf((float)(k % 41 - 20) * 0.2618f)) : 0;
        rw_world *world = make_world(rw_default_world_def(n));
        set_material(world, "default", 0, 0);
        add(world, hill);
        rw_body_def box = cube_at(-6, 0.25f, 0.25f);
        box.velocity[0] = 2;
        uint32_t id = add(world, box);
        for (int tick = 0; body_of(world, id).position[0] < 6; tick++) {
            assert_below(tick, 10 * TICKS_A_SECOND);
            rw_world_step(world);
            rw_body_def now = body_of(world, id);
            double rise = now.position[1] - 0.25;
            assert_near(length_of(now.velocity, n), sqrt(4 - 2 * GRAVITY * rise), 0.04);
        }
        assert_near(body_of(world, id).position[1], 0.25, 0.002);
        rw_world_destroy(world);
    }
}

TEST(nothing_falls_through_a_bowl)
{
    EACH_DIMENSION (n, 2) {
        if (n > 4)
            break;
        seed_random(n);
        static float heights[7 * 7 * 7];
        rw_body_def bowl =
            body_with((rw_shape_def){RW_HEIGHT_FIELD,
                                     .height_field = {heights, {7, 7, 7}, {1.5f, 1.5f, 1.5f}}},
                      0);
        bowl.kind = RW_STATIC;
        for (int k = 0; k < 7 * 7 * 7; k++) {
            int x = k % 7 - 3, z = n > 2 ? k / 7 % 7 - 3 : 0, w = n > 3 ? k / 49 - 3 : 0;
            heights[k] = 0.6f * (float)(x * x + z * z + w * w) + random_between(0, 0.5f);
        }
        rw_world *world = make_world(rw_default_world_def(n));
        add(world, bowl);
        const rw_shape_def shapes[] = {ball_at(0, 0, 0.2f).shape,
                                       cube_at(0, 0, 0.25f).shape,
                                       {RW_CAPSULE, .capsule = {0.15f, 0.3f}},
                                       {RW_POLYTOPE, .polytope = {"orthoplex", 0.7f}}};
        for (int k = 0; k < 16; k++) {
            rw_body_def def = askew(n, body_with(shapes[k % 4], 0));
            fill_random(def.position, n, 1);
            def.position[1] = 3 + 0.3f * (float)k;
            def.angular_damping = 1;
            add(world, def);
        }
        step_seconds(world, 10);
        for (uint32_t id = 2; id < 18; id++) {
            assert_between(body_of(world, id).position[1], 0.1, 4);
            assert_below(length_of(body_of(world, id).velocity, n), 0.5);
        }
        rw_world_destroy(world);
    }
}

RUN_TESTS(cmocka_unit_test(the_regular_4_polytopes_come_to_rest_on_a_cell_and_sleep),
          cmocka_unit_test(a_cube_given_as_a_hull_stacks_like_a_box),
          cmocka_unit_test(a_hull_turns_about_its_centre_of_mass_and_not_its_origin),
          cmocka_unit_test(capsules_lie_down_and_a_table_stands),
          cmocka_unit_test(balls_boxes_hulls_and_capsules_cross_a_flat_mesh_without_a_bump),
          cmocka_unit_test(a_mesh_of_loose_triangles_is_as_smooth_and_its_rim_is_solid),
          cmocka_unit_test(a_box_slides_over_a_gentle_hill_and_keeps_its_speed),
          cmocka_unit_test(nothing_falls_through_a_bowl))
