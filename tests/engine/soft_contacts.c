/// Soft bodies against rigid ones, each other and themselves.
#include "support/softs.h"

static rw_soft_def jelly_at(uint32_t n, float y)
{
    rw_soft_def def = lattice_at(RW_BLOCK, y, 0.5f, n < 4 ? 5 : 3);
    def.mass = 10;
    def.settings.stiffness = n == 2 ? 10000 : n == 3 ? 3000 : 1000;
    def.settings.damping = 0.3f;
    return def;
}

LONG_TEST(a_dropped_jelly_comes_to_rest_with_its_volume)
{
    DIMENSIONS (n, 2, 5) {
        for (int way = 0; way < (n < 5 ? 3 : 1); way++) {
            rw_world *world = world_with_ground(n);
            rw_soft_def def = jelly_at(n, 1.5f);
            def.model = way == 2 ? RW_MATRIX : RW_XPBD;
            def.settings.damping = 0.1f;
            float angles[RW_MAX_PLANES] = {0.2f * way, 0.3f * way, 0.1f * way};
            assert_ok(rw_rotor_from_angles(n, angles, def.rotor, NULL));
            uint32_t id = add_soft(world, def);
            step_until_asleep(world, 20);
            soft_survey found = survey(world, id);
            assert_measured("volume of a dropped jelly", found.volume, 1, 0.05);
            assert_near(found.low[1], SKIN, 1e-3);
            assert_near(found.high[1], 1 + SKIN, 0.05);
            rw_world_destroy(world);
        }
    }
}

LONG_TEST(a_jelly_carries_a_box)
{
    const float masses[] = {5, 0.05f, 20};
    DIMENSIONS (n, 2, 5) {
        for (int i = 0; i < (n < 5 ? 3 : 1); i++) {
            describe_case("%uD, %g kg", n, masses[i]);
            rw_world *world = world_with_ground(n);
            uint32_t jelly = add_soft(world, jelly_at(n, 0.52f));
            rw_body_def box = cube_at(0.03f, 1.4f, 0.3f);
            box.mass = masses[i];
            uint32_t id = add(world, box);
            step_until_asleep(world, 20);
            assert_measured("height of a box on a jelly", body_of(world, id).position[1],
                            1.3 + 2 * SKIN, 0.1);
            assert_below(off_axis(body_of(world, id).position), 0.1);
            assert_near(survey(world, jelly).volume, 1, 0.05);
            rw_world_destroy(world);
        }
    }
}

LONG_TEST(a_jelly_stacks_on_another)
{
    DIMENSIONS (n, 2, 5) {
        for (int shifted = n / 5; shifted < 2; shifted++) {
            rw_world *world = world_with_ground(n);
            rw_soft_def def = jelly_at(n, 0.52f);
            uint32_t lower = add_soft(world, def);
            def.position[0] = 0.1f * (float)shifted;
            def.position[1] = 1.7f;
            uint32_t upper = add_soft(world, def);
            step_until_asleep(world, 20);
            assert_measured("height of a jelly on a jelly", survey(world, upper).centre[1],
                            1.5 + 3 * SKIN, 0.08);
            assert_near(survey(world, lower).volume, 1, 0.05);
            assert_near(survey(world, upper).centre[0], def.position[0], 0.1);
            rw_world_destroy(world);
        }
    }
}

static rw_shape_def shape_number(int number, float size)
{
    static rw_part_def parts[2];
    switch (number) {
    case 0:
        return ball_at(0, 0, size).shape;
    case 1:
        return cube_at(0, 0, size).shape;
    case 2:
        return (rw_shape_def){RW_CAPSULE, .capsule = {0.5f * size, 0.5f * size}};
    case 3:
        return (rw_shape_def){RW_POLYTOPE, .polytope = {"orthoplex", size * sqrtf(2)}};
    default:
        parts[0] = (rw_part_def){ball_at(0, 0, size).shape, .position = {-size}};
        parts[1] = (rw_part_def){cube_at(0, 0, size).shape, .position = {size}};
        return (rw_shape_def){RW_COMPOUND, .compound = {parts, 2}};
    }
}

TEST(no_small_shape_slips_between_the_nodes_of_a_cloth)
{
    for (uint32_t n = 2; n <= built_up_to(5); n++) {
        for (int way = 0; way < (n < 5 ? 10 : 2); way++) {
            describe_case("%uD, way %d", n, way);
            rw_world *world = make_world(rw_default_world_def(n));
            uint32_t cloth = add_soft(world, lattice_at(RW_CLOTH, 0, 2, 4));
            pin_rim(world, cloth, 2);
            rw_body_def small = ball_at(0.21f, 0.5f, 0);
            small.shape = shape_number(way / 2, 0.04f);
            small.position[n - 1] += n > 2 ? 0.13f : 0;
            small.velocity[1] = way % 2 ? -30 : 0;
            small.mass = 0.05f;
            uint32_t id = add(world, small);
            for (int tick = 0; tick < 90; tick++) {
                rw_world_step(world);
                assert_above(body_of(world, id).position[1], survey(world, cloth).low[1]);
            }
            rw_world_destroy(world);
        }
    }
}

TEST(a_cloth_hangs_on_every_shape_that_is_between_its_nodes)
{
    for (uint32_t n = 2; n <= built_up_to(4); n++) {
        for (int way = 0; way < 5; way++) {
            describe_case("%uD, shape %d", n, way);
            rw_world *world = make_world(rw_default_world_def(n));
            rw_body_def post = slab_at(0, 1, 1);
            post.shape = shape_number(way, 0.15f);
            add(world, post);
            uint32_t cloth = add_soft(world, lattice_at(RW_CLOTH, 0.3f, 1.5f, 4));
            step_seconds(world, 0.7);
            assert_above(survey(world, cloth).high[1], -0.3);
            rw_world_destroy(world);
        }
    }
}

TEST(a_jelly_rests_on_terrain)
{
    DIMENSIONS (n, 2, 4) {
        float heights[64];
        seed_random(n);
        fill_random(heights, 64, 0.05f);
        rw_world *world = make_world(rw_default_world_def(n));
        rw_body_def ground = slab_at(0, 1, 1);
        ground.shape = (rw_shape_def){RW_HEIGHT_FIELD,
                                      .height_field = {heights, {4, 4, 4}, {1.5f, 1.5f, 1.5f}}};
        add(world, ground);
        uint32_t id = add_soft(world, lattice_at(RW_BLOCK, 1, 0.5f, 3));
        step_until_asleep(world, 20);
        assert_near(survey(world, id).centre[1], 0.5 + SKIN, 0.06);
        rw_world_destroy(world);
    }
}

TEST(a_fast_jelly_does_not_pass_a_thin_wall)
{
    DIMENSIONS (n, 2, 4) {
        rw_world *world = empty_space(n);
        add(world, slab_at(0, 0.01f, 20));
        rw_soft_def def = lattice_at(RW_SOFT_BALL, 3, 0.3f, 3);
        def.velocity[1] = -100;
        uint32_t id = add_soft(world, def);
        for (int tick = 0; tick < 30; tick++) {
            rw_world_step(world);
            assert_above(survey(world, id).low[1], 0);
        }
        rw_world_destroy(world);
    }
}

TEST(a_jelly_slides_as_far_as_its_friction_allows)
{
    DIMENSIONS (n, 2, 4) {
        rw_world *world = make_world(rw_default_world_def(n));
        add(world, slab_at(-1, 1, 30));
        set_material(world, "slick", 0.08f, 0);
        rw_soft_def def = lattice_at(RW_BLOCK, 0.52f, 0.5f, 3);
        def.settings.material = "slick";
        def.velocity[0] = n > 2 ? 2.4f : 4;
        def.velocity[n - 1] += n > 2 ? 3.2f : 0;
        uint32_t id = add_soft(world, def);
        step_until_asleep(world, 10);
        soft_survey found = survey(world, id);
        double expected = 16 / (2 * 0.2 * GRAVITY);
        assert_measured("slide of a jelly", hypot(found.centre[0], n > 2 ? found.centre[n - 1] : 0),
                        expected, 0.02 * expected);
        rw_world_destroy(world);
    }
}

TEST(a_node_bounces_by_its_material)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = world_with_ground(n);
        set_material(world, "rubber", 0.5f, 0.8f);
        rw_soft_def def = rw_default_soft_def();
        def.nodes = &(rw_soft_node){.position = {0, 5 + SKIN}, .mass = 1};
        def.node_count = 1;
        def.settings.material = "rubber";
        uint32_t id = add_soft(world, def);
        step_seconds(world, 1.1);
        double top = 0;
        for (int tick = 0; tick < 60; tick++) {
            rw_world_step(world);
            top = fmax(top, survey(world, id).high[1] - SKIN);
        }
        assert_near(top / 5, 0.64, 0.03);
        rw_world_destroy(world);
    }
}

TEST(collisions_push_both_ways_and_keep_momentum)
{
    DIMENSIONS (n, 2, 4) {
        for (int way = 0; way < 6; way++) {
            describe_case("%uD, way %d", n, way);
            rw_world *world = empty_space(n);
            uint32_t target = add_soft(world, lattice_at(RW_BLOCK, 0, 0.5f, 3));
            rw_body_def rigid = ball_at(0.1f, 1.5f, 0);
            rw_soft_def soft = lattice_at(RW_SOFT_BALL, 1.5f, 0.3f, 3);
            rigid.shape = shape_number(way, 0.2f);
            rigid.mass = soft.mass = 2;
            rigid.velocity[1] = soft.velocity[1] = -3;
            way < 5 ? add(world, rigid) : add_soft(world, soft);
            double energy = rw_world_totals(world).kinetic_energy;
            step_seconds(world, 1);
            rw_totals totals = rw_world_totals(world);
            assert_near(totals.momentum[1], -6, 6e-4);
            assert_near(totals.momentum[0], 0, 6e-4);
            assert_below(totals.kinetic_energy, energy);
            assert_below(survey(world, target).centre[1], -1);
            rw_world_destroy(world);
        }
    }
}

TEST(a_ball_that_starts_inside_a_jelly_comes_out)
{
    DIMENSIONS (n, 2, 4) {
        rw_world *world = world_with_ground(n);
        add_soft(world, jelly_at(n, 0.52f));
        uint32_t ball = add(world, ball_at(0.05f, 0.85f, 0.05f));
        step_seconds(world, 0.5);
        assert_above(body_of(world, ball).position[1], 1);
        rw_world_destroy(world);
    }
}

TEST(a_rope_comes_to_hang_over_another_between_their_nodes)
{
    rw_world *world = make_world(rw_default_world_def(3));
    rw_soft_def line = rope_between(-1, 0, 1, 0, 2), rope = rope_between(0, 0.2f, 0, 0.2f, 6);
    line.pinned = (const uint32_t[]){0, 1};
    line.pinned_count = 2;
    rope.generator.from[2] = -1;
    rope.generator.to[2] = 1;
    rope.settings.drag = 2;
    add_soft(world, line);
    uint32_t id = add_soft(world, rope);
    step_seconds(world, 2);
    assert_near(survey(world, id).high[1], 2 * SKIN, 0.02);
    rw_world_destroy(world);
}

/// Folds the far half of a cloth over the near one, and returns the height at which its end lies.
static double fold_cloth(uint32_t n, bool self_collision)
{
    rw_world *world = world_with_ground(n);
    rw_soft_def def = lattice_at(RW_CLOTH, SKIN, 0.3f, 3);
    def.generator.half_extents[0] = 1;
    def.generator.counts[0] = 12;
    def.settings.self_collision = self_collision;
    uint32_t id = add_soft(world, def);
    rw_soft_node *nodes = nodes_of(world, id);
    size_t count = soft_of(world, id).node_count;
    for (size_t i = 0; i < count; i++) {
        if (nodes[i].position[0] > 0) {
            nodes[i].position[0] *= -1;
            nodes[i].position[1] += 2.0f / 11;
        }
    }
    place_nodes(world, id, nodes);
    step_until_asleep(world, 10);
    double height = nodes_of(world, id)[count / 2 + 4].position[1];
    rw_world_destroy(world);
    return height;
}

TEST(a_cloth_lies_on_itself_only_if_asked)
{
    DIMENSIONS (n, 2, 4) {
        assert_near(fold_cloth(n, true), 3 * SKIN, 0.005);
        assert_near(fold_cloth(n, false), SKIN, 0.001);
    }
}

TEST(self_collision_leaves_a_fine_cloth_flat)
{
    rw_world *world = empty_space(3);
    rw_soft_def def = lattice_at(RW_CLOTH, 0, 0.1f, 12);
    def.settings.self_collision = true;
    uint32_t id = add_soft(world, def);
    step_ticks(world, 10);
    assert_below(survey(world, id).top_speed, 1e-3);
    rw_world_destroy(world);
}

RUN_TESTS(cmocka_unit_test(a_dropped_jelly_comes_to_rest_with_its_volume),
          cmocka_unit_test(a_jelly_carries_a_box), cmocka_unit_test(a_jelly_stacks_on_another),
          cmocka_unit_test(no_small_shape_slips_between_the_nodes_of_a_cloth),
          cmocka_unit_test(a_cloth_hangs_on_every_shape_that_is_between_its_nodes),
          cmocka_unit_test(a_jelly_rests_on_terrain),
          cmocka_unit_test(a_fast_jelly_does_not_pass_a_thin_wall),
          cmocka_unit_test(a_jelly_slides_as_far_as_its_friction_allows),
          cmocka_unit_test(a_node_bounces_by_its_material),
          cmocka_unit_test(collisions_push_both_ways_and_keep_momentum),
          cmocka_unit_test(a_ball_that_starts_inside_a_jelly_comes_out),
          cmocka_unit_test(a_rope_comes_to_hang_over_another_between_their_nodes),
          cmocka_unit_test(a_cloth_lies_on_itself_only_if_asked),
          cmocka_unit_test(self_collision_leaves_a_fine_cloth_flat))
