/// Soft bodies against answers that are known from outside the code.
#include "support/softs.h"

#include <stdlib.h>

static const char *const MODELS[] = {"XPBD", "MATRIX"};

#define EACH_MODEL(model, n)                                                                       \
    for (rw_soft_model model = RW_XPBD;                                                            \
         (model) <= RW_MATRIX && (describe_case("%uD %s", n, MODELS[model]), true); (model)++)

static rw_soft_def of_nodes(rw_soft_model model, const rw_soft_node *nodes, size_t count,
                            float stiffness, float damping)
{
    rw_soft_def def = rw_default_soft_def();
    def.model = model;
    def.nodes = nodes;
    def.node_count = count;
    def.settings.stiffness = stiffness;
    def.settings.damping = damping;
    return def;
}

static double span_of(const rw_world *world, uint32_t id)
{
    const rw_soft_node *nodes = nodes_of(world, id);
    return distance_between(nodes[0].position, nodes[1].position);
}

static double measure_period(uint32_t n, float stiffness)
{
    rw_world_def settings = rw_default_world_def(n);
    settings.gravity[1] = 0;
    rw_world *world = make_world(settings);
    rw_soft_node nodes[2] = {{.mass = 1}, {.mass = 3}};
    nodes[1].position[n - 1] = 1.1f;
    rw_soft_def def = of_nodes(RW_MATRIX, nodes, 2, stiffness, 1);
    def.rest_lengths = (const float[]){0, 1, 0};
    def.rest_length_count = 3;
    uint32_t id = add_soft(world, def);
    double before = 0.1, first = 0, last = 0;
    int crossings = 0;
    for (int tick = 0; tick < 600; tick++) {
        rw_world_step(world);
        double stretch = span_of(world, id) - 1;
        if (before > 0 && stretch <= 0) {
            last = (tick + before / (before - stretch)) / TICKS_A_SECOND;
            first = crossings++ == 0 ? last : first;
        }
        before = stretch;
    }
    rw_world_destroy(world);
    return (last - first) / (crossings - 1);
}

TEST(two_nodes_swing_with_the_period_of_their_reduced_mass)
{
    EACH_DIMENSION (n, 2) {
        double slow = 2 * M_PI * sqrt(0.75 / 100), fast = slow / 10;
        assert_measured("period of two nodes, 100 N/m", measure_period(n, 100), slow, 0.02 * slow);
        assert_measured("period of two nodes, 10,000 N/m", measure_period(n, 1e4f), fast,
                        0.02 * fast);
    }
}

TEST(a_hanging_mass_stretches_its_link_by_its_weight)
{
    const rw_soft_node nodes[] = {{.mass = 1, .pinned = true}, {.position = {0, -1}, .mass = 2}};
    EACH_DIMENSION (n, 2) {
        EACH_MODEL (model, n) {
            for (int stiffness = 100; stiffness <= 100000; stiffness *= 10) {
                rw_world *world = make_world(rw_default_world_def(n));
                uint32_t id = add_soft(world, of_nodes(model, nodes, 2, (float)stiffness, 0.1f));
                step_until_asleep(world, 30);
                assert_measured("stretch of a link over m g / k",
                                (span_of(world, id) - 1) * stiffness / (2 * GRAVITY), 1, 0.02);
                rw_world_destroy(world);
            }
        }
    }
}

TEST(a_hanging_rope_stretches_by_the_weight_below_each_link)
{
    DIMENSIONS (n, 2, 4) {
        EACH_MODEL (model, n) {
            rw_world *world = make_world(rw_default_world_def(n));
            rw_soft_def rope = rope_between(0, 0, 0, -2, 10);
            rope.model = model;
            rope.mass = 10;
            rope.settings.drag = 5;
            rope.settings.substeps = 64;
            rope.pinned = (const uint32_t[]){0};
            rope.pinned_count = 1;
            uint32_t id = add_soft(world, rope);
            step_until_asleep(world, 20);
            double stretch = 45 * GRAVITY / 1000;
            assert_measured("stretch of a hanging rope", -survey(world, id).low[1] - 2, stretch,
                            0.02 * stretch);
            rw_world_destroy(world);
        }
    }
}

static void fly_freely(uint32_t n, rw_soft_model model, float stiffness, float damping)
{
    describe_case("%uD %s, k = %g, d = %g", n, MODELS[model], stiffness, damping);
    rw_soft_node nodes[8] = {0};
    for (int i = 0; i < 8; i++) {
        fill_random(nodes[i].position, n, 1);
        fill_random(nodes[i].velocity, n, 0.5f);
        nodes[i].velocity[0] += 2;
        nodes[i].mass = random_between(0.5f, 2);
    }
    rw_world *world = empty_space(n);
    add_soft(world, of_nodes(model, nodes, 8, stiffness, damping));
    rw_totals first = rw_world_totals(world), now = first;
    double mass = 0, squares = 0, drift = 0, means[6] = {0};
    for (int i = 0; i < 8; i++)
        mass += nodes[i].mass;
    for (int tick = 0; tick < 60 * TICKS_A_SECOND; tick++) {
        rw_world_step(world);
        now = rw_world_totals(world);
        means[tick / 600] += (now.kinetic_energy + now.potential_energy) / 600;
    }
    for (uint32_t i = 0; i < n; i++) {
        squares += first.momentum[i] * first.momentum[i];
        drift = hypot(drift, now.momentum[i] - first.momentum[i]);
    }
    assert_measured("drift of a free soft body's momentum in 60 s", drift / sqrt(squares), 0, 1e-4);
    // The energy of its flight would hide a gain in that of its trembling.
    double trembling = first.kinetic_energy - 0.5 * squares / mass;
    for (int i = 1; i < 6; i++)
        assert_below((means[i] - means[0]) / trembling, 0.005);
    rw_world_destroy(world);
}

LONG_TEST(a_free_body_keeps_its_momentum_and_gains_no_energy)
{
    const float dampings[] = {0.1f, 0.5f, 1};
    seed_random(4);
    uint32_t round = 0;
    for (int stiffness = 10; stiffness <= 100000; stiffness *= 10)
        for (int i = 0; i < 6; i++)
            fly_freely(2 + round++ % 4, i / 3, (float)stiffness, dampings[i % 3]);
}

TEST(a_body_far_from_the_origin_behaves_as_one_at_it)
{
    double sags[2];
    for (int far = 0; far < 2; far++) {
        rw_world *world = make_world(rw_default_world_def(3));
        rw_soft_def rope = rope_between(0, 0, 1, 0, 12);
        rope.position[0] = far ? 50000 : 0;
        rope.pinned = (const uint32_t[]){0, 11};
        rope.pinned_count = 2;
        uint32_t id = add_soft(world, rope);
        step_seconds(world, 1);
        sags[far] = survey(world, id).low[1];
        rw_world_destroy(world);
    }
    assert_near(sags[1], sags[0], 1e-6);
}

/// How a ball rolls on a jelly, and a rope follows a body that drifts.
static void play_at(uint32_t n, float place, double *figures)
{
    rw_world *world = world_with_ground(n);
    rw_soft_def jelly = lattice_at(RW_BLOCK, 0.52f, 0.5f, 3), rope = rope_between(0, 3, 0, 2, 4);
    rw_body_def ball = ball_at(place + 0.125f, 1.25f, 0.125f),
                crane = cube_at(place + 4, 3.5f, 0.25f);
    jelly.position[0] = place;
    ball.mass = 0.5f;
    ball.velocity[0] = 0.1f;
    crane.kind = RW_KINEMATIC;
    crane.velocity[0] = 0.1f;
    uint32_t rolling = add(world, ball);
    rope.position[0] = place + 4;
    rope.attachments = &(rw_attachment){.node = 0, .body = add(world, crane)};
    rope.attachment_count = 1;
    add_soft(world, jelly);
    uint32_t hanging = add_soft(world, rope);
    step_seconds(world, 1);
    figures[0] = body_of(world, rolling).position[1];
    figures[1] = body_of(world, rolling).velocity[0];
    figures[2] = nodes_of(world, hanging)[0].velocity[0];
    figures[3] = nodes_of(world, hanging)[3].velocity[0];
    rw_world_destroy(world);
}

TEST(rigid_bodies_touch_and_hold_soft_ones_alike_far_from_the_origin)
{
    DIMENSIONS (n, 2, 4) {
        double near[4], far[4];
        play_at(n, 0, near);
        play_at(n, 70000, far);
        for (int i = 0; i < 4; i++)
            assert_near(far[i], near[i], 1e-3);
    }
}

/// Sets a body swelling along x, and returns the share of that motion which it has 10 s later.
static double amplitude_kept(uint32_t n, rw_soft_def def)
{
    rw_world *world = empty_space(n);
    def.settings.damping = def.model == RW_MATRIX;
    uint32_t id = add_soft(world, def);
    rw_soft_node *nodes = nodes_of(world, id);
    for (size_t i = 0; i < soft_of(world, id).node_count; i++)
        nodes[i].velocity[0] = 0.5f * nodes[i].position[0];
    place_nodes(world, id, nodes);
    double given = rw_world_totals(world).kinetic_energy, mean = 0;
    step_seconds(world, 9);
    for (int tick = 0; tick < 2 * TICKS_A_SECOND; tick++) {
        rw_world_step(world);
        mean += rw_world_totals(world).kinetic_energy / (2 * TICKS_A_SECOND);
    }
    rw_world_destroy(world);
    return sqrt(2 * mean / given); // on average, half of a vibration's energy is motion
}

LONG_TEST(an_undamped_body_keeps_its_amplitude)
{
    const rw_soft_def bodies[] = {rope_between(-0.5f, 0, 0.5f, 0, 2), rope_between(-1, 0, 1, 0, 16),
                                  lattice_at(RW_CLOTH, 0, 1, 5), lattice_at(RW_BLOCK, 0, 0.5f, 3)};
    DIMENSIONS (n, 2, 4) {
        for (int way = 0; way < (n < 4 ? 24 : 8); way++) {
            rw_soft_def def = bodies[way % 4];
            def.model = way / 4 % 2;
            def.settings.stiffness = way < 8 ? 100 : way < 16 ? 1000 : 20000;
            describe_case("%uD %s, body %d, k = %g", n, MODELS[def.model], way % 4,
                          def.settings.stiffness);
            assert_measured("amplitude of an undamped soft body after 10 s", amplitude_kept(n, def),
                            1, 0.05);
        }
    }
}

TEST(a_little_damping_takes_what_its_ratio_says)
{
    const rw_soft_node nodes[] = {{.mass = 1, .pinned = true}, {.position = {1.1f}, .mass = 1}};
    for (int way = 0; way < 3; way++) {
        rw_world *world = empty_space(2);
        rw_soft_def def = of_nodes(RW_XPBD, nodes, 2, 100, 0.001f * (float)way);
        def.rest_lengths = (const float[]){0, 1, 0};
        def.rest_length_count = 3;
        add_soft(world, def);
        step_seconds(world, 10);
        rw_totals totals = rw_world_totals(world);
        assert_near(sqrt((totals.kinetic_energy + totals.potential_energy) / 0.5),
                    expf(-def.settings.damping * 10 * 10), 0.08);
        rw_world_destroy(world);
    }
}

LONG_TEST(xpbd_is_stable_at_any_setting)
{
    seed_random(9);
    for (int round = 0; round < 120; round++) {
        uint32_t n = 2 + round % 3;
        rw_world *world = sleepless_world_with_ground(n);
        rw_soft_def def = lattice_at(round % 2 ? RW_BLOCK : RW_CLOTH, 1, 0.5f, 3);
        def.settings.stiffness = powf(10, random_between(-2, 12));
        def.settings.damping = (const float[]){0, 0, 0.01f, 0.04f, 0.5f, 1}[random_below(6)];
        def.settings.volume_stiffness = powf(10, random_between(-1, 3));
        def.settings.substeps = random_below(2);
        def.mass = powf(10, random_between(-5, 5));
        describe_case("%uD, k = %g, m = %g", n, def.settings.stiffness, def.mass);
        assert_ok(rw_rotor_from_angles(n, (float[RW_MAX_PLANES]){0.3f, 0.2f}, def.rotor, NULL));
        uint32_t id = add_soft(world, def);
        step_seconds(world, 3);
        soft_survey found = survey(world, id);
        assert_between(found.centre[1], 0, 1);
        assert_below(rw_world_totals(world).kinetic_energy / def.mass, GRAVITY);
        rw_world_destroy(world);
    }
}

TEST(coincident_nodes_and_impossible_distances_stay_finite)
{
    const rw_soft_node nodes[4] = {{.mass = 1}, {.mass = 1}, {.mass = 1}, {.mass = 1}};
    EACH_DIMENSION (n, 2) {
        EACH_MODEL (model, n) {
            rw_world *world = empty_space(n);
            rw_soft_def def = of_nodes(model, nodes, 4, 1000, 0.5f);
            uint32_t heap = add_soft(world, def);
            def.position[1] = 50;
            def.rest_lengths = (const float[]){0, 1, 0, 1, 9, 0, 0, 0, 5, 0};
            def.rest_length_count = 10;
            def.cells = (const uint32_t[]){0, 1, 2, 3};
            def.cell_count = n <= 3;
            uint32_t impossible = add_soft(world, def);
            step_seconds(world, 5);
            assert_below(survey(world, heap).top_speed, 1e-3);
            soft_survey found = survey(world, impossible);
            assert_between(found.high[0] - found.low[0], 1, 20);
            assert_near(found.centre[0], 0, 1e-2);
            rw_world_destroy(world);
        }
    }
}

LONG_TEST(a_matrix_of_1024_nodes_takes_the_shape_that_it_describes)
{
    const size_t count = 1024;
    rw_soft_node *nodes = calloc(count, sizeof *nodes);
    seed_random(2);
    for (size_t i = 0; i < count; i++) {
        fill_random(nodes[i].rest_position, 3, 1);
        for (int axis = 0; axis < 3; axis++)
            nodes[i].position[axis] = 1.2f * nodes[i].rest_position[axis];
        nodes[i].has_rest_position = true;
        nodes[i].mass = 1;
    }
    EACH_MODEL (model, 3) {
        rw_world *world = empty_space(3);
        uint32_t id = add_soft(world, of_nodes(model, nodes, count, 5, 0.2f));
        step_ticks(world, 30);
        double wanted = distance_between(nodes[0].rest_position, nodes[1].rest_position);
        assert_near(span_of(world, id), wanted, 0.01 * wanted);
        rw_world_destroy(world);
    }
    free(nodes);
}

TEST(generators_fill_what_they_describe)
{
    DIMENSIONS (n, 2, 5) {
        rw_world *world = empty_space(n);
        rw_soft_def def = lattice_at(RW_BLOCK, 0, 0.5f, 3);
        def.generator.half_extents[0] = 1.5f;
        def.generator.counts[0] = 4;
        uint32_t block = add_soft(world, def);
        assert_near(survey(world, block).volume, 3, 1e-5);
        assert_near(survey(world, block).least_volume, 1, 1e-5);
        assert_int_equal(soft_of(world, block).node_count, 4 * pow(3, n - 1));

        uint32_t cloth = add_soft(world, lattice_at(RW_CLOTH, 2, 1, 3));
        soft_survey sheet = survey(world, cloth);
        assert_int_equal(soft_of(world, cloth).face_count, pow(2, n - 1) * tgamma(n));
        for (uint32_t axis = 0; axis < n; axis++)
            assert_near(sheet.high[axis] - sheet.low[axis], axis == 1 ? 0 : 2, 1e-6);

        // Cells that overlapped would add up to more than the ball that holds them.
        const uint32_t counts[] = {[2] = 16, 11, 7, 5};
        double ball = pow(M_PI, n / 2.0) / tgamma(n / 2.0 + 1);
        uint32_t round = add_soft(world, lattice_at(RW_SOFT_BALL, 0, 1, counts[n]));
        assert_between(survey(world, round).volume / ball, n < 5 ? 0.9 : 0.75, 1);
        rw_world_destroy(world);
    }
}

static void expect_recovery(rw_world *world, uint32_t id)
{
    step_seconds(world, 3);
    soft_survey found = survey(world, id);
    assert_measured("volume of a jelly that was crushed or mirrored", found.volume, 1, 0.05);
    assert_above(found.least_volume, 0.8);
    assert_below(found.strain, 0.1);
    assert_below(found.high[1], 1.8);
    rw_world_destroy(world);
}

TEST(a_jelly_recovers_from_being_mirrored_or_crushed)
{
    const float scales[][2] = {{-1, 1}, {1, -1}, {1, 0}, {0, 0}, {1, -0.3f}};
    for (uint32_t n = 2; n <= built_up_to(5); n++) {
        for (uint32_t way = 0; way < (n < 4 ? 10 : n == 4 ? 5 : 2); way++) {
            describe_case("%uD, way %u", n, way);
            rw_world *world = world_with_ground(n);
            rw_soft_def def = lattice_at(RW_BLOCK, 0.52f, 0.5f, n < 4 ? 5 : 3);
            def.model = way / 5;
            def.mass = 10;
            def.settings.stiffness = n == 2 ? 3000 : 1000;
            uint32_t id = add_soft(world, def);
            rw_soft_node *nodes = nodes_of(world, id);
            for (size_t i = 0; i < soft_of(world, id).node_count; i++) {
                nodes[i].position[0] *= scales[way % 5][0];
                nodes[i].position[1] = 0.52f + nodes[i].rest_position[1] * scales[way % 5][1];
            }
            place_nodes(world, id, nodes);
            expect_recovery(world, id);
        }
    }
}

LONG_TEST(a_jelly_recovers_from_having_some_nodes_pushed_through_it)
{
    seed_random(5);
    for (uint32_t round = 0; round < 30; round++) {
        uint32_t n = 2 + round % 3;
        describe_case("%uD, round %u", n, round);
        rw_world *world = world_with_ground(n);
        rw_soft_def def = lattice_at(RW_BLOCK, 0.52f, 0.5f, 7 - n);
        def.settings.stiffness = 100;
        uint32_t id = add_soft(world, def);
        rw_soft_node *nodes = nodes_of(world, id);
        for (size_t i = 0; i < soft_of(world, id).node_count; i++) {
            if (random_below(30) <= round) {
                fill_random(nodes[i].position, n, 0.5f);
                nodes[i].position[1] += 0.52f;
            }
        }
        place_nodes(world, id, nodes);
        step_seconds(world, 4);
        expect_recovery(world, id);
    }
}

TEST(cells_keep_their_volume_in_either_winding)
{
    EACH_DIMENSION (n, 2) {
        for (uint32_t swapped = 0; swapped < 2; swapped++) {
            rw_soft_node nodes[RW_MAX_DIMENSION + 1] = {{.mass = 1}};
            uint32_t cell[] = {swapped, !swapped, 2, 3, 4, 5, 6};
            for (uint32_t i = 1; i <= n; i++) {
                nodes[i] = (rw_soft_node){.mass = 1, .has_rest_position = true};
                nodes[i].position[i - 1] = 0.8f;
                nodes[i].rest_position[i - 1] = 1;
            }
            rw_world *world = empty_space(n);
            rw_soft_def def = of_nodes(RW_XPBD, nodes, n + 1, 1e4f, 0);
            def.sparse = true;
            def.cells = cell;
            def.cell_count = 1;
            def.settings.drag = 5;
            uint32_t id = add_soft(world, def);
            step_seconds(world, 4);
            assert_near(survey(world, id).volume * tgamma(n + 1), 1, 0.01);
            rw_world_destroy(world);
        }
    }
}

TEST(a_cell_takes_its_volume_from_its_rest_lengths)
{
    const rw_soft_node nodes[] = {
        {.mass = 1}, {.position = {0.1f}, .mass = 1}, {.position = {0, 0.1f}, .mass = 1}};
    rw_world *world = empty_space(2);
    rw_soft_def def = of_nodes(RW_XPBD, nodes, 3, 1000, 0.1f);
    def.rest_lengths = (const float[]){0, 3, 0, 4, 5, 0};
    def.rest_length_count = 6;
    def.cells = (const uint32_t[]){0, 2, 1};
    def.cell_count = 1;
    assert_near(soft_of(world, add_soft(world, def)).cell_volumes[0], -6, 1e-5);
    rw_world_destroy(world);
}

RUN_TESTS(cmocka_unit_test(two_nodes_swing_with_the_period_of_their_reduced_mass),
          cmocka_unit_test(a_hanging_mass_stretches_its_link_by_its_weight),
          cmocka_unit_test(a_hanging_rope_stretches_by_the_weight_below_each_link),
          cmocka_unit_test(a_free_body_keeps_its_momentum_and_gains_no_energy),
          cmocka_unit_test(a_body_far_from_the_origin_behaves_as_one_at_it),
          cmocka_unit_test(rigid_bodies_touch_and_hold_soft_ones_alike_far_from_the_origin),
          cmocka_unit_test(an_undamped_body_keeps_its_amplitude),
          cmocka_unit_test(a_little_damping_takes_what_its_ratio_says),
          cmocka_unit_test(xpbd_is_stable_at_any_setting),
          cmocka_unit_test(coincident_nodes_and_impossible_distances_stay_finite),
          cmocka_unit_test(a_matrix_of_1024_nodes_takes_the_shape_that_it_describes),
          cmocka_unit_test(generators_fill_what_they_describe),
          cmocka_unit_test(a_jelly_recovers_from_being_mirrored_or_crushed),
          cmocka_unit_test(a_jelly_recovers_from_having_some_nodes_pushed_through_it),
          cmocka_unit_test(cells_keep_their_volume_in_either_winding),
          cmocka_unit_test(a_cell_takes_its_volume_from_its_rest_lengths))
