/// Motion that mechanics can predict.
#include "support/worlds.h"

LONG_TEST(tower_of_ten_boxes_stands_for_a_minute)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = sleepless_world_with_ground(n);
        uint32_t top = 0;
        for (int i = 0; i < 10; i++)
            top = add(world, cube_at(0, 0.5f + i, 0.5f));
        step_seconds(world, 60);
        rw_body_def body = body_of(world, top);
        assert_measured("tower: top's drift, m", off_axis(body.position), 0, 0.02);
        assert_measured("tower: top's sinking, m", 9.5 - body.position[1], 0, 0.05);
        rw_world_destroy(world);
    }
}

TEST(untidy_tower_stands_too)
{
    EACH_DIMENSION (n, 2) {
        seed_random(n);
        rw_world *world = world_with_ground(n);
        rw_body_def box;
        for (int i = 0; i < 10; i++) {
            box = cube_at(0, 0, 0.5f);
            fill_random(box.position, n, 0.03f);
            box.position[1] = 0.5f + 1.01f * i;
            float angles[RW_MAX_PLANES] = {0, random_between(-0.3f, 0.3f)}; // in the xz plane
            assert_ok(rw_rotor_from_angles(n, angles, box.rotor, NULL));
            box.id = add(world, box);
        }
        step_seconds(world, 20);
        rw_body_def top = body_of(world, box.id);
        assert_near(top.position[1], 9.5, 0.05);
        assert_near(top.position[0], box.position[0], 0.1);
        assert_true(top.asleep);
        rw_world_destroy(world);
    }
}

TEST(ball_has_the_inertia_of_an_n_ball)
{
    EACH_DIMENSION (n, 2) {
        for (uint32_t plane = 0; plane < rw_plane_count(n); plane++) {
            rw_world *world = empty_space(n);
            rw_body_def ball = ball_at(0, 0, 0.7f);
            ball.mass = 3;
            uint32_t id = add(world, ball);
            rw_impulse impulse = {0};
            impulse.angular[plane] = 1;
            assert_ok(rw_world_apply_impulse(world, id, &impulse, NULL));
            assert_near(1 / body_of(world, id).spin[plane], 2 * 3 * 0.49 / (n + 2), 1e-5);
            rw_world_destroy(world);
        }
    }
}

static rw_world *slope(uint32_t n, double angle)
{
    rw_world *world = sleepless_world_with_ground(n);
    float gravity[RW_MAX_DIMENSION] = {GRAVITY * sin(angle), -GRAVITY * cos(angle)};
    assert_ok(rw_world_set_gravity(world, gravity, NULL));
    return world;
}

TEST(ball_rolls_down_a_slope)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = slope(n, 0.3);
        uint32_t ball = add(world, ball_at(0, 0.5f, 0.5f));
        step_seconds(world, 3);
        double expected = GRAVITY * sin(0.3) * (n + 2) / (n + 4);
        assert_measured("rolling: acceleration, m/s2", body_of(world, ball).velocity[0] / 3,
                        expected, 0.02 * expected);
        rw_world_destroy(world);
    }
}

TEST(box_holds_on_a_slope_below_the_angle_of_friction)
{
    EACH_DIMENSION (n, 2) {
        for (int steep = 0; steep < 2; steep++) {
            double angle = atan(steep ? 0.6 : 0.45);
            rw_world *world = slope(n, angle);
            uint32_t box = add(world, cube_at(0, 0.5f, 0.5f));
            step_seconds(world, 3);
            double expected = steep ? 0.5 * GRAVITY * (sin(angle) - 0.5 * cos(angle)) * 9 : 0;
            assert_near(body_of(world, box).position[0], expected, 0.002 + 0.02 * expected);
            rw_world_destroy(world);
        }
    }
}

TEST(box_slides_equally_far_in_every_direction)
{
    EACH_DIMENSION (n, 2) {
        for (uint32_t axes = 1; axes < n; axes++) {
            rw_world *world = world_with_ground(n);
            rw_body_def box = cube_at(0, 0.5f, 0.5f);
            for (uint32_t i = 0; i < axes; i++)
                box.velocity[i + (i > 0)] = 5 / sqrtf(axes);
            uint32_t id = add(world, box);
            step_seconds(world, 2);
            double expected = 25 / (2 * 0.5 * GRAVITY);
            assert_measured("sliding: distance, m", off_axis(body_of(world, id).position), expected,
                            0.02 * expected);
            rw_world_destroy(world);
        }
    }
}

static double height_after_bounce(uint32_t n, rw_body_def body, float restitution)
{
    rw_world *world = world_with_ground(n);
    set_material(world, "default", 0.5f, restitution);
    uint32_t id = add(world, body);
    for (int i = 0; i < 200 && body_of(world, id).velocity[1] <= 0; i++)
        rw_world_step(world);
    while (body_of(world, id).velocity[1] > 0)
        rw_world_step(world);
    double height = body_of(world, id).position[1] - 0.5;
    rw_world_destroy(world);
    return height;
}

TEST(bounce_keeps_the_square_of_the_restitution_of_its_height)
{
    EACH_DIMENSION (n, 2) {
        assert_measured("bounce: share of the height",
                        height_after_bounce(n, ball_at(0, 5.5f, 0.5f), 0.8f) / 5, 0.64, 0.032);
        seed_random(n);
        for (int i = 0; i < 20; i++) {
            float e = random_between(0.4f, 1), height = random_between(2, 10);
            rw_body_def body = (i % 2 ? cube_at : ball_at)(0, height + 0.5f, 0.5f);
            assert_near(height_after_bounce(n, body, e) / (height * e * e), 1, 0.05);
        }
    }
}

TEST(elastic_impact_passes_through_a_row_of_balls)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = empty_space(n);
        set_material(world, "default", 0, 1);
        rw_body_def first = ball_at(-2, 0, 0.5f);
        first.velocity[0] = 3;
        add(world, first);
        for (int i = 0; i < 4; i++)
            add(world, ball_at(i, 0, 0.5f));
        step_seconds(world, 1);
        for (uint32_t id = 1; id < 5; id++)
            assert_near(body_of(world, id).velocity[0], 0, 0.03);
        assert_measured("cradle: last ball's speed, m/s", body_of(world, 5).velocity[0], 3, 0.03);
        rw_world_destroy(world);
    }
}

/// How far the body's own y axis points up, from the terms of R e2 ~R.
static double uprightness(const float *rotor, uint32_t n)
{
    double sum = 0;
    for (uint32_t i = 0; i < rw_rotor_length(n); i++)
        sum += (i & 1 ? -1 : 1) * rotor[i] * rotor[i];
    return sum;
}

TEST(box_flips_about_its_middle_axis)
{
    EACH_DIMENSION (n, 3) {
        rw_world *world = empty_space(n);
        rw_body_def box = cube_at(0, 0, 0.5f);
        box.shape.box.half_extents[1] = 1;
        box.shape.box.half_extents[2] = 1.5f;
        box.spin[0] = 0.01f;
        box.spin[1] = 1;
        uint32_t id = add(world, box);
        double flips[2] = {0}, before = 1;
        for (int tick = 0, count = 0; count < 2 && tick < 60 * TICKS_A_SECOND; tick++) {
            rw_world_step(world);
            double now = uprightness(body_of(world, id).rotor, n);
            if (now * before < 0)
                flips[count++] = (tick + before / (before - now)) / TICKS_A_SECOND;
            before = now;
        }
        assert_measured("flipping box: first flip, s", flips[0], 12.172463, 0.24);
        assert_measured("flipping box: between flips, s", flips[1] - flips[0], 24.344925, 0.48);
        rw_world_destroy(world);
    }
}

static double relative_change(const double *before, const double *after, uint32_t count)
{
    double change = 0, size = 0;
    for (uint32_t i = 0; i < count; i++) {
        change += (after[i] - before[i]) * (after[i] - before[i]);
        size += before[i] * before[i];
    }
    return sqrt(change / size);
}

TEST(free_rotation_keeps_energy_and_angular_momentum)
{
    EACH_DIMENSION (n, 3) {
        for (int fast = 0; fast < 2; fast++) {
            rw_world *world = empty_space(n);
            rw_body_def box = cube_at(0, 0, 1);
            for (uint32_t i = 0; i < n; i++)
                box.shape.box.half_extents[i] = 0.3f + 0.35f * i;
            seed_random(n);
            fill_random(box.spin, rw_plane_count(n), 0.5f);
            box.spin[0] = fast ? 10 : 2;
            box.spin[n > 3 ? 5 : 2] = fast ? 7 : 3; // from 4D on, a double rotation
            add(world, box);
            rw_totals first = rw_world_totals(world);
            double energy = 0, momentum = 0;
            for (int second = 0; second < 60; second++) {
                step_seconds(world, 1);
                rw_totals now = rw_world_totals(world);
                energy = fmax(energy, fabs(now.kinetic_energy / first.kinetic_energy - 1));
                momentum = fmax(momentum, relative_change(first.angular_momentum,
                                                          now.angular_momentum, rw_plane_count(n)));
            }
            assert_measured("free spin: change of energy", energy, 0, 1e-3);
            assert_measured("free spin: change of angular momentum", momentum, 0, 1e-3);
            rw_world_destroy(world);
        }
    }
}

TEST(collisions_keep_momentum_and_make_no_energy)
{
    EACH_DIMENSION (n, 2) {
        for (int seed = 0; seed < 10; seed++) {
            seed_random(seed);
            rw_world *world = empty_space(n);
            set_material(world, "default", 0.5f, seed % 2 ? 0.5f : 0);
            for (int side = -1; side <= 1; side += 2) {
                rw_body_def body = random_body(n, 0, 0.1f);
                body.position[0] = 1.6f * side;
                body.velocity[0] = side > 0 ? -6 : 12;
                add(world, body);
            }
            rw_totals before = rw_world_totals(world);
            assert_above(count_events(world, 60, RW_CONTACT_HIT), 1);
            rw_totals after = rw_world_totals(world);
            assert_below(relative_change(before.momentum, after.momentum, n), 1e-4);
            assert_below(after.kinetic_energy, before.kinetic_energy);
            rw_world_destroy(world);
        }
    }
}

static double top_speed(rw_world *world, uint32_t id, int seconds)
{
    double fastest = 0;
    for (int tick = 0; tick < seconds * TICKS_A_SECOND; tick++) {
        rw_world_step(world);
        fastest = fmax(fastest, length_of(body_of(world, id).velocity, RW_MAX_DIMENSION));
    }
    return fastest;
}

TEST(box_rests_on_one_a_hundred_times_lighter)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = sleepless_world_with_ground(n);
        add(world, cube_at(0, 0.5f, 0.5f));
        rw_body_def heavy = cube_at(0.05f, 1.5f, 0.5f);
        heavy.density = 100;
        uint32_t id = add(world, heavy);
        step_seconds(world, 2);
        assert_below(top_speed(world, id, 8), 0.05); // at which it may sleep
        double fastest = top_speed(world, id, 5);
        assert_measured("heavy on light: sinking, m", 1.5 - body_of(world, id).position[1], 0,
                        0.05);
        assert_measured("heavy on light: jitter, m/s", fastest, 0, 0.002);
        rw_world_destroy(world);
    }
}

RUN_TESTS(cmocka_unit_test(tower_of_ten_boxes_stands_for_a_minute),
          cmocka_unit_test(untidy_tower_stands_too),
          cmocka_unit_test(ball_has_the_inertia_of_an_n_ball),
          cmocka_unit_test(ball_rolls_down_a_slope),
          cmocka_unit_test(box_holds_on_a_slope_below_the_angle_of_friction),
          cmocka_unit_test(box_slides_equally_far_in_every_direction),
          cmocka_unit_test(bounce_keeps_the_square_of_the_restitution_of_its_height),
          cmocka_unit_test(elastic_impact_passes_through_a_row_of_balls),
          cmocka_unit_test(box_flips_about_its_middle_axis),
          cmocka_unit_test(free_rotation_keeps_energy_and_angular_momentum),
          cmocka_unit_test(collisions_keep_momentum_and_make_no_energy),
          cmocka_unit_test(box_rests_on_one_a_hundred_times_lighter))
