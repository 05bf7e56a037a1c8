/// A centre of mass and an inertia that are given, against those of point masses.
#include "support/joints.h"

#include <string.h>

enum {
    MOST = 15 * 16 / 2, ///< numbers in an inertia of 6D
    POINTS = 9,
};

typedef struct cloud {
    float points[POINTS][RW_MAX_DIMENSION];
    float inertia[MOST];
    uint32_t count;
} cloud;

/// r ^ (r . B), added up over points of 1 kg each.
static void momentum_of(const cloud *c, uint32_t n, const float *spin, double *momentum)
{
    memset(momentum, 0, rw_plane_count(n) * sizeof *momentum);
    for (int k = 0; k < POINTS; k++) {
        const float *r = c->points[k];
        double v[RW_MAX_DIMENSION] = {0};
        for (uint32_t j = 1, p = 0; j < n; j++) {
            for (uint32_t i = 0; i < j; i++, p++) {
                v[j] += r[i] * spin[p];
                v[i] -= r[j] * spin[p];
            }
        }
        for (uint32_t j = 1, p = 0; j < n; j++)
            for (uint32_t i = 0; i < j; i++, p++)
                momentum[p] += r[i] * v[j] - r[j] * v[i];
    }
}

static cloud random_cloud(uint32_t n)
{
    cloud c = {0};
    for (int k = 0; k < POINTS; k++)
        fill_random(c.points[k], n, 0.5f);
    for (uint32_t p = 0; p < rw_plane_count(n); p++) {
        float spin[RW_MAX_PLANES] = {0};
        double column[RW_MAX_PLANES];
        spin[p] = 1;
        momentum_of(&c, n, spin, column);
        for (uint32_t q = 0; q <= p; q++)
            c.inertia[c.count++] = (float)column[q];
    }
    return c;
}

static rw_body_def with_inertia(const float *inertia, uint32_t count)
{
    rw_body_def def = cube_at(0, 0, 0.4f);
    def.mass = POINTS;
    def.distribution = (rw_mass_def){.inertia = inertia, .inertia_count = count};
    return def;
}

static rw_body_def with_centre(rw_body_def def, float x, float y)
{
    def.distribution.has_center = true;
    def.distribution.center[0] = x;
    def.distribution.center[1] = y;
    return def;
}

TEST(angular_impulse_gives_the_spin_of_the_point_masses)
{
    seed_random(1);
    EACH_DIMENSION (n, 2) {
        rw_world *world = empty_space(n);
        cloud c = random_cloud(n);
        uint32_t id = add(world, with_inertia(c.inertia, c.count));
        rw_impulse impulse = {0};
        fill_random(impulse.angular, rw_plane_count(n), 1);
        assert_ok(rw_world_apply_impulse(world, id, &impulse, NULL));
        double momentum[RW_MAX_PLANES];
        momentum_of(&c, n, body_of(world, id).spin, momentum);
        for (uint32_t p = 0; p < rw_plane_count(n); p++)
            assert_near(momentum[p], impulse.angular[p], 2e-5);
        assert_memory_equal(body_of(world, id).distribution.inertia, c.inertia,
                            c.count * sizeof(float));
        rw_world_destroy(world);
    }
}

TEST(body_of_3d_tumbles_alike_in_higher_dimensions)
{
    seed_random(2);
    cloud c = random_cloud(3);
    rw_body_def def = with_centre(with_inertia(c.inertia, c.count), 0.3f, -1), flat = def;
    fill_random(def.spin, 3, 3);
    EACH_DIMENSION (n, 3) {
        rw_world *world = empty_space(n);
        uint32_t id = add(world, def);
        step_seconds(world, 1);
        rw_body_def now = body_of(world, id);
        flat = n == 3 ? now : flat;
        for (uint32_t p = 0; p < rw_plane_count(n); p++)
            assert_near(now.spin[p], flat.spin[p], 5e-3);
        for (uint32_t i = 0; i < n; i++)
            assert_near(now.position[i], flat.position[i], 5e-3);
        rw_world_destroy(world);
    }
}

TEST(further_axes_take_their_second_moments_from_the_shape)
{
    EACH_DIMENSION (n, 3) {
        rw_world *world = empty_space(n);
        uint32_t id = add(world, with_inertia(AT(3), 1));
        assert_ok(rw_world_apply_impulse(world, id, &(rw_impulse){.angular = {1, 1}}, NULL));
        assert_near(body_of(world, id).spin[0], 1 / 3.0, 1e-6);
        assert_near(body_of(world, id).spin[1], 1 / (1.5 + POINTS * 0.4 * 0.4 / 3), 1e-6);
        rw_world_destroy(world);
    }
}

static void assert_refused(rw_world *world, rw_body_def def, const char *reason)
{
    rw_error error;
    uint64_t hash = rw_world_hash(world);
    assert_int_equal(rw_world_add_body(world, &def, NULL, &error), RW_INVALID);
    assert_string_equal(error.field, "inertia");
    assert_non_null(strstr(error.reason, reason));
    assert_int_equal(rw_world_hash(world), hash);
}

TEST(inertia_that_no_body_has_is_refused_with_the_reason)
{
    seed_random(3);
    EACH_DIMENSION (n, 3) {
        rw_world *world = empty_space(n);
        assert_refused(world, with_inertia(AT(1, 1, 1), 3), "has 3 numbers");
        assert_refused(world, with_inertia(AT(0), 6), "positive");
        assert_refused(world, with_inertia(AT(-1), 1), "positive");
        assert_refused(world, with_inertia(AT(1, 2, 1, 0, 0, 1), 6), "positive");
        assert_refused(world, with_inertia(AT(1, 0, 1, 0, 0, 2.05f), 6), "triangle");
        assert_refused(world, with_inertia(AT(1e20f), 1), "would spread");
        if (n >= 4) {
            cloud c = random_cloud(n);
            c.inertia[15] = 0.2f; // between e12 and e34, which share no axis
            assert_refused(world, with_inertia(c.inertia, c.count), "S B + B S");
        }
        rw_world_destroy(world);
    }
}

TEST(plates_and_rods_with_three_digits_settle)
{
    const float *typed[] = {AT(0.167f, 0, 0.0833f, 0, 0, 0.0833f),
                            AT(0.0833f, 0, 0, 0, 0, 0.0834f)};
    EACH_DIMENSION (n, 3) {
        for (int k = 0; k < 2; k++) {
            rw_world *world = world_with_ground(n);
            rw_body_def def = with_inertia(typed[k], 6);
            def.mass = 1;
            def.position[1] = 1;
            assert_ok(rw_rotor_from_angles(n, AT(0.3f, 0.2f, 0.1f), def.rotor, NULL));
            uint32_t id = add(world, def);
            step_seconds(world, 5);
            assert_below(rw_world_totals(world).kinetic_energy, 0.01 * GRAVITY * 0.6);
            assert_near(body_of(world, id).position[1], 0.4, 0.01);
            rw_world_destroy(world);
        }
    }
}

TEST(inertia_grows_with_the_mass)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = empty_space(n);
        uint32_t id = add(world, with_inertia(AT(3), 1));
        rw_body_def def = body_of(world, id);
        def.mass *= 2;
        rewrite(world, def);
        assert_near(body_of(world, id).distribution.inertia[0], 6, 0);
        assert_ok(rw_world_apply_impulse(world, id, &(rw_impulse){.angular = {3}}, NULL));
        assert_near(body_of(world, id).spin[0], 0.5, 1e-6);
        rw_world_destroy(world);
    }
}

TEST(weighted_ball_rocks_with_the_period_of_a_roly_poly)
{
    const double radius = 0.5, below = 0.2, moment = 0.05;
    EACH_DIMENSION (n, 2) {
        rw_world *world = sleepless_world_with_ground(n);
        rw_body_def def = with_centre(ball_at(0, 0.5f, 0.5f), 0, -0.2f);
        def.mass = 1;
        def.distribution.inertia = AT(0.05f);
        def.distribution.inertia_count = 1;
        assert_ok(rw_rotor_from_angles(n, AT(0.1f), def.rotor, NULL));
        uint32_t id = add(world, def);
        int ticks = 0;
        for (int crossings = 0; crossings < 7 && ticks < 1000; ticks++) {
            float before = body_of(world, id).rotor[1];
            step_ticks(world, 1);
            crossings += before * body_of(world, id).rotor[1] < 0;
        }
        double period = 2 * M_PI * sqrt((moment + pow(radius - below, 2)) / (GRAVITY * below));
        assert_near(ticks / (3.25 * TICKS_A_SECOND), period, 0.02 * period);
        rw_world_destroy(world);
    }
}

TEST(shape_swings_about_a_centre_outside_it_and_hits_what_is_there)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = empty_space(n);
        rw_body_def post = ball_at(0, 3, 0.1f), def = with_centre(ball_at(3, 0, 0.1f), -3, 0);
        post.kind = RW_STATIC;
        add(world, post);
        def.distribution.inertia = AT(9);
        def.distribution.inertia_count = 1;
        def.mass = 1;
        def.spin[0] = 3;
        uint32_t id = add(world, def);
        assert_int_equal(count_events(world, 20, RW_CONTACT_BEGIN), 0);
        assert_near(body_of(world, id).position[0], 3 * cos(1), 1e-3);
        assert_near(body_of(world, id).position[1], 3 * sin(1), 1e-3);
        step_ticks(world, 15);
        // The blow stops the ball, and so leaves half of the spin.
        assert_near(body_of(world, id).spin[0], 1.5, 0.1);
        rw_world_destroy(world);
    }
}

TEST(centre_outside_the_shape_passes_a_wall_that_stops_the_shape)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = empty_space(n);
        add(world, slab_at(0, 0.01f, 5));
        rw_body_def def = with_centre(ball_at(0, 6, 0.1f), 0, -2);
        def.velocity[1] = -100;
        uint32_t id = add(world, def);
        step_ticks(world, 10);
        assert_near(body_of(world, id).position[1], 0.11, 0.02);
        rw_world_destroy(world);
    }
}

RUN_TESTS(cmocka_unit_test(angular_impulse_gives_the_spin_of_the_point_masses),
          cmocka_unit_test(body_of_3d_tumbles_alike_in_higher_dimensions),
          cmocka_unit_test(further_axes_take_their_second_moments_from_the_shape),
          cmocka_unit_test(inertia_that_no_body_has_is_refused_with_the_reason),
          cmocka_unit_test(plates_and_rods_with_three_digits_settle),
          cmocka_unit_test(inertia_grows_with_the_mass),
          cmocka_unit_test(weighted_ball_rocks_with_the_period_of_a_roly_poly),
          cmocka_unit_test(shape_swings_about_a_centre_outside_it_and_hits_what_is_there),
          cmocka_unit_test(centre_outside_the_shape_passes_a_wall_that_stops_the_shape))
