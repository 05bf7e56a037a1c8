/// Cylinders, against the answers of mechanics and geometry.
#include "support/joints.h"
#include "support/softs.h"

#include <string.h>

static rw_body_def standing_at(float x, float y, float radius, float half_length)
{
    rw_body_def def = ball_at(x, y, radius);
    def.shape = (rw_shape_def){.kind = RW_CYLINDER, .cylinder = {radius, half_length}};
    return def;
}

/// With its axis along z, so that it rolls along x at this speed.
static rw_body_def wheel_at(uint32_t n, float x, float y, float radius, float speed)
{
    rw_body_def def = standing_at(x, y, radius, 0.4f * radius);
    assert_ok(rw_rotor_from_angles(n, AT(0, 0, (float)M_PI_2), def.rotor, NULL));
    def.velocity[0] = speed;
    def.spin[0] = -speed / radius;
    return def;
}

static rw_body_def fixed(rw_body_def def)
{
    def.kind = RW_STATIC;
    return def;
}

TEST(mass_and_inertia_are_those_of_a_ball_times_a_segment)
{
    const double r = 0.5, h = 0.7;
    const double unit_balls[] = {2, M_PI, 4 * M_PI / 3, M_PI * M_PI / 2, 8 * M_PI * M_PI / 15};
    EACH_DIMENSION (n, 2) {
        rw_world *world = empty_space(n);
        uint32_t id = add(world, standing_at(0, 0, (float)r, (float)h));
        double mass = 2 * h * unit_balls[n - 2] * pow(r, n - 1), across = r * r / (n + 1);
        assert_ok(rw_world_apply_impulse(world, id, &(rw_impulse){.angular = {1, n > 2}}, NULL));
        rw_body_def def = body_of(world, id);
        assert_near(def.mass / mass, 1, 1e-6);
        assert_near(def.spin[0] * mass * (across + h * h / 3), 1, 1e-5);
        assert_near(def.spin[1] * mass * 2 * across, n > 2, 1e-5);
        rw_world_destroy(world);
    }
}

TEST(it_rolls_down_a_slope_as_its_inertia_says)
{
    EACH_DIMENSION (n, 3) {
        rw_world_def def = rw_default_world_def(n);
        def.gravity[0] = 2;
        rw_world *world = make_world(def);
        add(world, slab_at(-1, 1, 50));
        uint32_t id = add(world, wheel_at(n, 0, 0.5f, 0.5f, 0));
        step_seconds(world, 2);
        assert_near(body_of(world, id).velocity[0], 4 / (1 + 2.0 / (n + 1)), 0.02);
        rw_world_destroy(world);
    }
}

typedef enum road {
    HALF_SPACE,
    SLAB,
    TILES,
    MESH,
    ROAD_COUNT
} road;

/// From x = -2 to 62 at least.
static void lay_road(rw_world *world, uint32_t n, road kind)
{
    static const float heights[33 * 16];
    rw_body_def def = slab_at(-1, 1, kind == TILES ? 1 : 70);
    if (kind == HALF_SPACE || kind == MESH) {
        def.position[1] = 0;
        def.shape = (rw_shape_def){.kind = RW_HALF_SPACE, .half_space.normal = {0, 1}};
    }
    if (kind == MESH) {
        def.position[0] = 30;
        def.shape = (rw_shape_def){.kind = RW_HEIGHT_FIELD,
                                   .height_field = {heights, {33, 2, 2, 2, 2}, {2, 3, 4, 5, 6}}};
        for (uint32_t i = 2; i < n; i++)
            def.position[i] = 0.2f * (float)i;
    }
    for (int k = 0; k < (kind == TILES ? 33 : 1); k++, def.position[0] += 2)
        add(world, def);
}

TEST(it_rolls_without_a_bump_on_any_flat_road)
{
    const float speeds[] = {1.5f, 28};
    EACH_DIMENSION (n, 3) {
        for (int k = 0; k < 2 * ROAD_COUNT; k++) {
            float speed = speeds[k % 2];
            describe_case("%uD, road %d, %g m/s", n, k / 2, speed);
            rw_world *world = make_world(rw_default_world_def(n));
            lay_road(world, n, (road)(k / 2));
            uint32_t id = add(world, wheel_at(n, 0, 0.35f, 0.35f, speed));
            step_ticks(world, 10);
            for (int tick = 0; tick < 110; tick++) {
                step_ticks(world, 1);
                assert_near(body_of(world, id).velocity[1], 0, 0.01);
                assert_near(body_of(world, id).position[1], 0.35, 1e-3);
            }
            assert_near(body_of(world, id).velocity[0] / speed, 1, 2e-3);
            assert_near(body_of(world, id).position[2], 0, 0.005 * 2 * speed); // 0.3 degrees
            rw_world_destroy(world);
        }
    }
}

TEST(it_slides_on_its_cap_over_any_flat_road)
{
    EACH_DIMENSION (n, 2) {
        for (road kind = 0; kind < ROAD_COUNT; kind++) {
            describe_case("%uD, road %d", n, kind);
            rw_world *world = make_world(rw_default_world_def(n));
            set_material(world, "default", 0.1f, 0);
            lay_road(world, n, kind);
            rw_body_def def = standing_at(0, 0.2f, 0.4f, 0.2f);
            def.velocity[0] = 5;
            uint32_t id = add(world, def);
            for (int tick = 0; tick < 60; tick++) {
                step_ticks(world, 1);
                assert_near(body_of(world, id).position[1], 0.2, 2e-3);
            }
            assert_near(body_of(world, id).velocity[0], 5 - 0.1 * GRAVITY, 0.03);
            rw_world_destroy(world);
        }
    }
}

TEST(a_wheel_under_a_heavy_load_keeps_its_height_on_small_tiles)
{
    EACH_DIMENSION (n, 3) {
        rw_world *world = make_world(rw_default_world_def(n));
        rw_body_def tile = slab_at(-1, 1, 1), wheel = wheel_at(n, 0, 0.35f, 0.35f, 28);
        tile.shape.box.half_extents[0] = 0.15f;
        for (int k = -2; k < 100; k++) {
            tile.position[0] = 0.3f * (float)k;
            add(world, tile);
        }
        wheel.gravity_scale = 20;
        uint32_t id = add(world, wheel);
        step_ticks(world, 30);
        float height = body_of(world, id).position[1];
        for (int tick = 0; tick < 30; tick++) {
            step_ticks(world, 1);
            assert_near(body_of(world, id).position[1], height, 2e-4);
        }
        assert_near(body_of(world, id).velocity[0], 28, 0.01);
        rw_world_destroy(world);
    }
}

TEST(rolling_resistance_slows_it_evenly)
{
    EACH_DIMENSION (n, 3) {
        rw_world *world = world_with_ground(n);
        assert_ok(rw_world_set_material(world, &(rw_material){"default", 0.5f, 0, 0.05f}, NULL));
        uint32_t id = add(world, wheel_at(n, 0, 0.5f, 0.5f, 3));
        step_seconds(world, 2);
        assert_near(body_of(world, id).velocity[0], 3 - 2 * 0.05 * GRAVITY / (1 + 2.0 / (n + 1)),
                    0.02);
        rw_world_destroy(world);
    }
}

TEST(a_stack_stands_on_its_caps_and_sleeps)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = world_with_ground(n);
        for (int k = 0; k < 6; k++) {
            float x = 0.08f * (float)(k % 2), y = 0.3f + 0.61f * (float)k;
            add(world,
                k == 3 ? cube_at(x, y, 0.3f) : standing_at(x, y, 0.5f - 0.03f * (float)k, 0.3f));
        }
        step_seconds(world, 4);
        rw_body_def top = body_of(world, 7);
        assert_between(top.asleep, 1, 1);
        assert_near(top.position[1], 3.3, 0.02);
        assert_near(off_axis(top.position), 0.08, 0.01);
        rw_world_destroy(world);
    }
}

TEST(it_tips_over_an_edge_only_once_its_middle_is_past)
{
    EACH_DIMENSION (n, 2) {
        for (int k = 0; k < 4; k++) {
            bool is_past = k % 2;
            rw_world *world = make_world(rw_default_world_def(n));
            add(world, k < 2 ? slab_at(-1, 1, 2) : fixed(standing_at(0, -1, 2, 1)));
            uint32_t id = add(world, standing_at(is_past ? 2.05f : 1.92f, 0.2f, 0.5f, 0.2f));
            step_seconds(world, 3);
            assert_int_equal(body_of(world, id).asleep, !is_past);
            assert_int_equal(body_of(world, id).position[1] < 0, is_past);
            rw_world_destroy(world);
        }
    }
}

TEST(its_cap_bears_a_load_anywhere_within_its_rim)
{
    EACH_DIMENSION (n, 2) {
        for (int k = 0; k < 6; k++) {
            bool is_past = k == 5;
            float reach = is_past ? 0.53f : 0.47f, angle = n > 2 ? 0.7f * (float)k : 0;
            rw_world *world = world_with_ground(n);
            rw_body_def def = standing_at(0, 0.3f, 0.5f, 0.3f);
            def.distribution = (rw_mass_def){
                true, {reach * cosf(angle), 0, reach * sinf(angle)}, .inertia_count = 0};
            uint32_t id = add(world, def);
            step_seconds(world, 2.5);
            describe_case("%uD, load %d", n, k);
            assert_between(body_of(world, id).rotor[0], is_past ? -1 : 0.9999,
                           is_past ? 0.99 : 1.0001);
            assert_between(is_past || body_of(world, id).asleep, 1, 1);
            rw_world_destroy(world);
        }
    }
}

TEST(a_gentle_push_slides_its_cap_over_seams)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = make_world(rw_default_world_def(n));
        lay_road(world, n, TILES);
        rw_body_def def = standing_at(0.5f, 0.1f, 0.4f, 0.1f);
        def.force[0] = 5.2f;
        uint32_t id = add_weighing(world, def, 1);
        step_seconds(world, 5);
        assert_near(body_of(world, id).velocity[0], 5 * (5.2 - 0.5 * GRAVITY), 0.03);
        rw_world_destroy(world);
    }
}

TEST(wobbling_on_its_rim_it_gains_no_energy)
{
    const float tilts[] = {0.03f, 0.065f, 0.2f};
    EACH_DIMENSION (n, 3) {
        for (int k = 0; k < 3; k++) {
            rw_world *world = world_with_ground(n);
            rw_body_def def =
                standing_at(0, 0.33f * cosf(tilts[k]) + 0.25f * sinf(tilts[k]), 0.25f, 0.33f);
            assert_ok(rw_rotor_from_angles(n, AT(tilts[k]), def.rotor, NULL));
            def.spin[2] = 0.5f * (float)(k + 1);
            def.velocity[2] = def.spin[2] * def.position[1];
            add_weighing(world, def, 1);
            rw_totals first = rw_world_totals(world);
            double spare = first.kinetic_energy + first.potential_energy - GRAVITY * 0.33;
            for (int second = 0; second < 10; second++) {
                step_seconds(world, 1);
                rw_totals now = rw_world_totals(world);
                assert_between(now.kinetic_energy + now.potential_energy - GRAVITY * 0.33, -0.01,
                               1.02 * spare);
            }
            rw_world_destroy(world);
        }
    }
}

TEST(it_lies_in_the_groove_between_two_others_and_across_them)
{
    EACH_DIMENSION (n, 3) {
        rw_world *world = world_with_ground(n);
        for (int k = 0; k < 2; k++) {
            rw_body_def log = fixed(wheel_at(n, k ? 0.6f : -0.6f, 0.5f, 0.5f, 0));
            log.shape.cylinder.half_length = 3;
            add(world, log);
        }
        rw_body_def along = wheel_at(n, 0, 1.32f, 0.5f, 0),
                    across = standing_at(0.1f, 1.22f, 0.2f, 1);
        along.shape.cylinder.half_length = 1;
        across.position[2] = 2;
        assert_ok(rw_rotor_from_angles(n, AT((float)M_PI_2), across.rotor, NULL));
        uint32_t first = add(world, along), second = add(world, across);
        step_seconds(world, 3);
        assert_true(body_of(world, first).asleep && body_of(world, second).asleep);
        assert_near(body_of(world, first).position[1], 0.5 + 0.8, 3e-3);
        assert_near(body_of(world, second).position[1], 1.2, 3e-3);
        rw_world_destroy(world);
    }
}

TEST(a_dropped_heap_gains_no_energy_and_stays_above_the_ground)
{
    seed_random(5);
    EACH_DIMENSION (n, 2) {
        rw_world *world = world_with_ground(n);
        for (int k = 0; k < 8; k++) {
            rw_body_def def = random_body(n, 1 + 1.5f * (float)k, 0.2f);
            if (k % 4 != 3)
                def.shape =
                    standing_at(0, 0, random_between(0.2f, 0.5f), random_between(0.1f, 0.5f)).shape;
            add_weighing(world, def, 1);
        }
        rw_totals first = rw_world_totals(world);
        for (int tick = 0; tick < 150; tick++) {
            step_ticks(world, 1);
            rw_totals now = rw_world_totals(world);
            assert_below(now.kinetic_energy + now.potential_energy,
                         1.001 * (first.kinetic_energy + first.potential_energy));
            for (uint32_t id = 2; id < 10; id++)
                assert_above(body_of(world, id).position[1], 0.08);
        }
        rw_world_destroy(world);
    }
}

static rw_hit cast_ray(rw_world *world, rw_ray_def ray)
{
    rw_hit hit;
    assert_ok(rw_world_cast_rays(world, &ray, 1, NULL, &hit, NULL));
    return hit;
}

TEST(queries_see_its_side_its_caps_and_its_rim)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = empty_space(n);
        uint32_t id = add(world, standing_at(0, 0, 1, 2));
        rw_ray_def ray = {{-5, 1.9f}, {1}, 10};
        ray.origin[n - 1] = n > 2 ? 0.6f : 1.9f;
        assert_near(cast_ray(world, ray).distance, n > 2 ? 4.2 : 4, 1e-5);
        assert_near(cast_ray(world, ray).normal[0], n > 2 ? -0.8 : -1, 1e-5);
        assert_near(cast_ray(world, (rw_ray_def){{0.9f, 5}, {0, -1}, 10}).distance, 3, 1e-5);
        assert_near(cast_ray(world, (rw_ray_def){{3, 5}, {-1, -1}, 10}).normal[1], 1, 1e-5);
        assert_int_equal(cast_ray(world, (rw_ray_def){{1.1f, 5}, {0, -1}, 10}).body, 0);
        assert_int_equal(cast_ray(world, (rw_ray_def){{-5, 2.1f}, {1}, 10}).body, 0);
        assert_int_equal(cast_ray(world, (rw_ray_def){{0}, {1}, 10}).body, 0);

        rw_hit hit;
        rw_part_def ball = {.shape = {RW_BALL, .ball = {0.5f}}, .position = {1.3f, 5}};
        assert_ok(rw_world_cast_shape(world, &ball, AT(0, -1), 10, NULL, &hit, NULL));
        assert_near(hit.distance, 3 - 0.4, 1e-4);
        rw_part_def coin = {.shape = standing_at(0, 0, 0.5f, 0.1f).shape, .position = {5, 2.05f}};
        assert_ok(rw_world_cast_shape(world, &coin, AT(-1), 10, NULL, &hit, NULL));
        assert_near(hit.distance, 3.5, 1e-4);
        for (uint32_t inside = 0, found, count; inside < 2; inside++) {
            coin.position[0] = inside ? 1.499f : 1.501f;
            assert_ok(rw_world_overlap(world, &coin, NULL, &found, 1, &count, NULL));
            assert_true(count == inside && (!inside || found == id));
        }
        rw_world_destroy(world);
    }
}

TEST(a_fast_one_does_not_pass_a_thin_one)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = empty_space(n);
        add(world, fixed(standing_at(0, 0, 3, 0.005f)));
        rw_body_def def = standing_at(1, 7, 0.05f, 0.1f);
        def.velocity[1] = -300;
        uint32_t id = add(world, def);
        step_ticks(world, 5);
        assert_above(body_of(world, id).position[1], 0.05);
        assert_below(fabsf(body_of(world, id).velocity[1]), 30);
        rw_world_destroy(world);
    }
}

TEST(it_bears_a_soft_block_and_is_borne_by_one)
{
    DIMENSIONS (n, 2, 4) {
        rw_world *world = world_with_ground(n);
        add(world, fixed(standing_at(0, 0.5f, 1.2f, 0.5f)));
        uint32_t block = add_soft(world, lattice_at(RW_BLOCK, 1.55f, 0.5f, 2));
        uint32_t id = add_weighing(world, standing_at(0.1f, 2.25f, 0.2f, 0.15f), 0.1f);
        step_seconds(world, 3);
        assert_near(survey(world, block).low[1], 1 + SKIN, 5e-3);
        assert_near(body_of(world, id).position[1], 2.15 + 2 * SKIN, 0.02);
        assert_near(body_of(world, id).rotor[0], 1, 1e-3);
        rw_world_destroy(world);
    }
}

TEST(two_of_them_on_an_axle_roll_as_one_compound)
{
    EACH_DIMENSION (n, 3) {
        rw_world *world = world_with_ground(n);
        rw_body_def wheel = wheel_at(n, 0, 0.5f, 0.5f, 10), def = wheel;
        rw_part_def parts[2] = {{wheel.shape, .position = {0, 0, -1}},
                                {wheel.shape, .position = {0, 0, 1}}};
        for (int k = 0; k < 2; k++)
            memcpy(parts[k].rotor, wheel.rotor, sizeof wheel.rotor);
        def.shape = (rw_shape_def){.kind = RW_COMPOUND, .compound = {parts, 2}};
        assert_ok(rw_rotor_from_angles(n, AT(0), def.rotor, NULL));
        uint32_t id = add(world, def);
        step_seconds(world, 2);
        assert_near(body_of(world, id).position[0], 20, 0.02);
        assert_near(body_of(world, id).position[1], 0.5, 1e-3);
        rw_world_destroy(world);
    }
}

RUN_TESTS(cmocka_unit_test(mass_and_inertia_are_those_of_a_ball_times_a_segment),
          cmocka_unit_test(it_rolls_down_a_slope_as_its_inertia_says),
          cmocka_unit_test(it_rolls_without_a_bump_on_any_flat_road),
          cmocka_unit_test(it_slides_on_its_cap_over_any_flat_road),
          cmocka_unit_test(a_wheel_under_a_heavy_load_keeps_its_height_on_small_tiles),
          cmocka_unit_test(its_cap_bears_a_load_anywhere_within_its_rim),
          cmocka_unit_test(a_gentle_push_slides_its_cap_over_seams),
          cmocka_unit_test(wobbling_on_its_rim_it_gains_no_energy),
          cmocka_unit_test(rolling_resistance_slows_it_evenly),
          cmocka_unit_test(a_stack_stands_on_its_caps_and_sleeps),
          cmocka_unit_test(it_tips_over_an_edge_only_once_its_middle_is_past),
          cmocka_unit_test(it_lies_in_the_groove_between_two_others_and_across_them),
          cmocka_unit_test(a_dropped_heap_gains_no_energy_and_stays_above_the_ground),
          cmocka_unit_test(queries_see_its_side_its_caps_and_its_rim),
          cmocka_unit_test(a_fast_one_does_not_pass_a_thin_one),
          cmocka_unit_test(it_bears_a_soft_block_and_is_borne_by_one),
          cmocka_unit_test(two_of_them_on_an_axle_roll_as_one_compound))
