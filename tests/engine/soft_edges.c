/// Soft surfaces that meet between their nodes.
#include "support/softs.h"

/// A block that is long along the axes of a bit mask, and a tenth as thick along the others.
static rw_soft_def bar_along(uint32_t axes, float y, float half_length, uint32_t count)
{
    rw_soft_def def = lattice_at(RW_BLOCK, y, 0.1f * half_length, 2);
    for (int axis = 0; axis < RW_MAX_DIMENSION; axis++) {
        if (axes >> axis & 1) {
            def.generator.half_extents[axis] = half_length;
            def.generator.counts[axis] = count;
        }
    }
    def.settings.node_radius = (float)SKIN * half_length;
    return def;
}

/// How fast a body's centre goes down.
static double fall_of(const rw_world *world, uint32_t id)
{
    const rw_soft_node *nodes = nodes_of(world, id);
    size_t count = soft_of(world, id).node_count;
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum -= nodes[i].velocity[1];
    return sum / (double)count;
}

/// Each is long where the other is thin, but for y, so that no node of either comes near the other.
static void cross_bars(uint32_t n, uint32_t lower_axes, float size, uint32_t count, float speed)
{
    describe_case("%uD, axes %u, %g m, %u nodes, %g m/s", n, lower_axes, size, count, speed);
    rw_world *world = empty_space(n);
    rw_soft_def def = bar_along(~lower_axes & ~2U, 0.6f * size, size, count);
    def.velocity[1] = -speed;
    uint32_t lower = add_soft(world, bar_along(lower_axes, 0, size, count));
    uint32_t upper = add_soft(world, def);
    int begins = count_events(world, 2 + (int)(60 * size / speed), RW_CONTACT_BEGIN);
    assert_above(begins, 1);
    assert_above(survey(world, upper).centre[1] - survey(world, lower).centre[1], 0);
    // Equal masses share their momentum, so the lower bar has at least half the speed.
    assert_between(fall_of(world, lower) / speed, 0.45, 1);
    assert_near(rw_world_totals(world).momentum[1], -speed, 1e-3 * speed);
    rw_world_destroy(world);
}

LONG_TEST(bars_that_cross_meet_edge_to_edge)
{
    const float sizes[] = {0.05f, 1, 10}, speeds[] = {0.2f, 1, 3, 5};
    DIMENSIONS (n, 3, 4)
        for (int way = 0; way < (n == 3 ? 36 : 12); way++)
            cross_bars(n, 1, sizes[way % 3], 2 + 2 * (way / 12),
                       speeds[way / 3 % 4] * sizes[way % 3]);
}

/// A fast bar bends around the other, so their centres tell nothing. The momentum does.
LONG_TEST(bars_meet_wherever_and_however_fast_they_cross)
{
    seed_random(14);
    for (int round = 0; round < 200; round++) {
        float size = powf(10, random_between(-1.3f, 1)), speed = size * random_between(1, 60);
        uint32_t count = 2 + random_below(6);
        describe_case("round %d: %g m, %u nodes, %g m/s", round, size, count, speed);
        rw_world *world = empty_space(3);
        rw_soft_def def = bar_along(1, 0, size, count);
        def.position[0] = size * random_between(-0.25f, 0.25f);
        uint32_t lower = add_soft(world, def);
        def = bar_along(1 << 2, 0.6f * size, size, count);
        def.position[2] = size * random_between(-0.25f, 0.25f);
        def.velocity[1] = -speed;
        float angles[RW_MAX_PLANES] = {0, random_between(-0.5f, 0.5f)};
        assert_ok(rw_rotor_from_angles(3, angles, def.rotor, NULL));
        add_soft(world, def);
        step_ticks(world, 2 + (int)(120 * size / speed));
        assert_between(fall_of(world, lower) / speed, 0.3, 1);
        rw_world_destroy(world);
    }
}

LONG_TEST(plates_that_cross_meet_in_higher_dimensions)
{
    DIMENSIONS (n, 5, 6) {
        cross_bars(n, 1, 1, 2, 3);
        cross_bars(n, 1 | 1 << 2, 1, 2, 3);
    }
}

TEST(a_bar_wakes_the_bar_that_it_lands_across_and_sleeps_on_it)
{
    DIMENSIONS (n, 3, 4) {
        rw_world *world = world_with_ground(n);
        rw_soft_def def = bar_along(1, 0.1f + SKIN, 1, 2);
        def.settings.stiffness = 1e5f;
        def.asleep = true;
        uint32_t lower = add_soft(world, def);
        def = bar_along(~3U, 0.4f, 1, 2);
        def.settings.stiffness = 1e5f;
        uint32_t upper = add_soft(world, def);
        step_seconds(world, 0.3);
        assert_false(soft_of(world, lower).asleep);
        step_until_asleep(world, 20);
        assert_measured("height of a soft bar across another", survey(world, upper).centre[1],
                        0.3 + 3 * SKIN, 0.01);
        rw_world_destroy(world);
    }
}

/// Returns the most links that were through faces at one time.
static int drop_edge_first(uint32_t n, rw_soft_def def, float height, float tilt, float roll)
{
    rw_world *world = world_with_ground(n);
    def.position[1] = 1.4f * def.generator.half_extents[0] + height;
    assert_ok(rw_rotor_from_angles(n, (float[RW_MAX_PLANES]){tilt, 0, roll}, def.rotor, NULL));
    uint32_t id = add_soft(world, def);
    int most = 0;
    for (int look = 0; look < 18; look++) {
        step_ticks(world, 10);
        most = (int)fmax(most, count_crossings(world, id, id));
    }
    assert_below(survey(world, id).centre[1], 0.5 * def.generator.half_extents[0]);
    rw_world_destroy(world);
    return most;
}

LONG_TEST(a_cloth_that_is_dropped_edge_first_never_passes_through_itself)
{
    const struct {
        uint32_t n, count;
        float half, skin, shear, height, tilt, roll;
    } drops[] = {
        {3, 16, 1, 0.02f, 1, 0.1f, 1.5708f, 0},      {3, 16, 1, 0.02f, 1, 3, 1.55f, 0.3f},
        {3, 16, 0.5f, 0.02f, 0.01f, 1, 1.56f, 0.7f}, {3, 16, 1, 0.002f, 1, 1, 1.55f, 0.1f},
        {3, 8, 2, 0.02f, 1, 1, 1.55f, 0.1f},         {2, 32, 1, 0.02f, 1, 1, 1.56f, 0},
        {4, 5, 1, 0.02f, 0.01f, 1, 1.55f, 0.1f},
    };
    for (size_t i = 0; i < sizeof drops / sizeof *drops && drops[i].n <= built_up_to(4); i++) {
        describe_case("drop %zu", i);
        rw_soft_def def = lattice_at(RW_CLOTH, 0, drops[i].half, drops[i].count);
        def.generator.shear = drops[i].shear;
        def.settings.node_radius = drops[i].skin;
        if (i == 1) // to show that the count can find them
            assert_above(drop_edge_first(3, def, drops[i].height, drops[i].tilt, drops[i].roll), 9);
        def.settings.self_collision = true;
        assert_below(
            drop_edge_first(drops[i].n, def, drops[i].height, drops[i].tilt, drops[i].roll), 0);
    }
}

TEST(a_cloth_that_is_thrown_edge_first_at_another_does_not_cut_it)
{
    for (int speed = 1; speed <= 27; speed *= 3) {
        describe_case("%d m/s", speed);
        rw_world *world = empty_space(3);
        rw_soft_def def = lattice_at(RW_CLOTH, 0, 1, 4);
        assert_ok(rw_rotor_from_angles(3, (float[RW_MAX_PLANES]){1.55f}, def.rotor, NULL));
        uint32_t lower = add_soft(world, def);
        assert_ok(rw_rotor_from_angles(3, (float[RW_MAX_PLANES]){0, 0, 1.55f}, def.rotor, NULL));
        def.position[1] = 2.2f;
        def.velocity[1] = (float)-speed;
        uint32_t upper = add_soft(world, def);
        for (int tick = 0; tick < 60; tick++) {
            rw_world_step(world);
            assert_below(
                count_crossings(world, lower, upper) + count_crossings(world, upper, lower), 0);
        }
        assert_below(survey(world, lower).centre[1], -0.1 * speed);
        rw_world_destroy(world);
    }
}

RUN_TESTS(cmocka_unit_test(bars_that_cross_meet_edge_to_edge),
          cmocka_unit_test(bars_meet_wherever_and_however_fast_they_cross),
          cmocka_unit_test(plates_that_cross_meet_in_higher_dimensions),
          cmocka_unit_test(a_bar_wakes_the_bar_that_it_lands_across_and_sleeps_on_it),
          cmocka_unit_test(a_cloth_that_is_dropped_edge_first_never_passes_through_itself),
          cmocka_unit_test(a_cloth_that_is_thrown_edge_first_at_another_does_not_cut_it))
