/// Jointed motion that mechanics can predict.
#include "support/joints.h"

/// The mean time between a body's passes through x = `middle` from the right.
static double period_of(rw_world *world, uint32_t body, double middle, double seconds)
{
    double first = 0, last = 0, before = body_of(world, body).position[0] - middle;
    int passes = 0;
    for (int tick = 0; tick < seconds * TICKS_A_SECOND; tick++) {
        rw_world_step(world);
        double after = body_of(world, body).position[0] - middle;
        if (before > 0 && after <= 0) {
            last = (tick + before / (before - after)) / TICKS_A_SECOND;
            first = passes++ == 0 ? last : first;
        }
        before = after;
    }
    return (last - first) / (passes - 1);
}

static double energy_of(const rw_world *world)
{
    rw_totals totals = rw_world_totals(world);
    return totals.kinetic_energy + totals.potential_energy;
}

/// How much longer a wide swing takes than a small one, by the arithmetic-geometric mean.
static double lengthening(double amplitude)
{
    double a = 1, b = cos(amplitude / 2);
    for (int i = 0; i < 8; i++) {
        double mean = (a + b) / 2;
        b = sqrt(a * b);
        a = mean;
    }
    return 1 / a;
}

TEST(pendulum_keeps_its_period_and_its_energy)
{
    const rw_joint_kind kinds[] = {RW_ROD_JOINT, RW_ROPE_JOINT, RW_POINT_JOINT, RW_HINGE_JOINT};
    const double amplitude = 1, radius = 0.2;
    EACH_DIMENSION (n, 2) {
        for (int k = 0; k < 4; k++) {
            describe_case("%uD, %s", n, rw_joint_kind_name(kinds[k]));
            rw_world *world = open_air(n);
            uint32_t bob = add_weighing(world, ball_at(sin(amplitude), -cos(amplitude), radius), 1);
            bool turns = k >= 2;
            join(world, PLACED(world, kinds[k], bob, 0, .anchor = turns ? AT(0) : NULL,
                               .base_anchor = AT(0)));
            double inertia = 1 + turns * 2 * radius * radius / (n + 2), start = energy_of(world);
            double period = 2 * M_PI * sqrt(inertia / GRAVITY) * lengthening(amplitude);
            assert_measured("pendulum: period, s", period_of(world, bob, 0, 20), period,
                            0.002 * period);
            assert_measured("pendulum: energy kept for 20 s",
                            (energy_of(world) + GRAVITY) / (start + GRAVITY), 1, 0.02);
            rw_world_destroy(world);
        }
    }
}

typedef struct chain {
    rw_joint_kind kind;
    float angle; ///< from the vertical
    float end_mass;
} chain;

enum {
    LINKS = 50
};

/// Links of 20 cm and 1 kg: bars that meet at their ends, or beads on rods or ropes.
static rw_world *hang_chain(uint32_t n, chain plan)
{
    rw_world *world = open_air(n);
    assert_ok(rw_world_set_layer_rule(world, "", "", false, NULL));
    bool beads = plan.kind == RW_ROD_JOINT || plan.kind == RW_ROPE_JOINT;
    float x = 0.2f * sinf(plan.angle), y = -0.2f * cosf(plan.angle);
    for (uint32_t i = 0; i < LINKS; i++) {
        rw_body_def link = ball_at(x * (i + 1), y * (i + 1), 0.05f);
        if (!beads) {
            link = cube_at(x * (i + 0.5f), y * (i + 0.5f), 0.025f);
            link.shape.box.half_extents[1] = 0.1f;
            assert_ok(rw_rotor_from_angles(n, AT(plan.angle), link.rotor, NULL));
        }
        link.velocity[n - 1] = plan.angle * 0.02f * i; // out of the plane
        uint32_t id = add_weighing(world, link, i == LINKS - 1 ? plan.end_mass : 1);
        const float *pivot = AT(x * i, y * i);
        join(world, PLACED(world, plan.kind, id, id - 1, .anchor = beads ? NULL : pivot,
                           .base_anchor = pivot));
    }
    return world;
}

static double worst_stretch(uint32_t n, chain plan)
{
    rw_world *world = hang_chain(n, plan);
    double length = plan.kind == RW_ROD_JOINT || plan.kind == RW_ROPE_JOINT ? 0.2 : 0;
    double worst = 0, start = energy_of(world);
    for (int tick = 0; tick < (plan.angle > 0 ? 4 : 1) * TICKS_A_SECOND; tick += 3) {
        step_ticks(world, 3);
        double stretch = 0;
        for (uint32_t id = 1; id <= LINKS; id++)
            stretch += fmax(gap_of(world, id) - length, 0);
        worst = fmax(worst, stretch);
        assert_below(energy_of(world), start + 0.01 * GRAVITY * 10 * (LINKS / 2.0 + plan.end_mass));
    }
    rw_world_destroy(world);
    return 100 * worst / (LINKS * 0.2);
}

LONG_TEST(chain_of_fifty_links_hardly_stretches)
{
    const rw_joint_kind kinds[] = {RW_POINT_JOINT, RW_ROD_JOINT, RW_ROPE_JOINT, RW_HINGE_JOINT};
    EACH_DIMENSION (n, 2) {
        for (int k = 0; k < (n <= 3 ? 4 : n == 4 ? 2 : 1); k++) {
            describe_case("%uD, %s", n, rw_joint_kind_name(kinds[k]));
            assert_measured("chain, hanging: stretch, %", worst_stretch(n, (chain){kinds[k], 0, 1}),
                            0, 2);
            assert_measured("chain, let fall from level: stretch, %",
                            worst_stretch(n, (chain){kinds[k], M_PI / 2, 1}), 0, 2);
            assert_measured("the same with an end 100 times as heavy",
                            worst_stretch(n, (chain){kinds[k], M_PI / 2, 100}), 0, 2);
            if (n <= 3)
                assert_measured("the same with an end 1,000 times as heavy",
                                worst_stretch(n, (chain){kinds[k], M_PI / 2, 1000}), 0, 2);
        }
    }
}

TEST(each_link_carries_what_hangs_below_it)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = hang_chain(n, (chain){RW_POINT_JOINT, 0, 100});
        step_seconds(world, 1);
        for (uint32_t id = 1; id <= LINKS; id++)
            assert_near(state_of(world, id).force[1], GRAVITY * (100 + LINKS - id), 1);
        rw_world_destroy(world);
    }
}

TEST(spring_swings_with_its_period_and_settles_by_hookes_law)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = empty_space(n);
        uint32_t bob = add_weighing(world, ball_at(1.5f, 0, 0.1f), 2);
        rw_joint_def spring = PLACED(world, RW_SPRING_JOINT, bob, 0, .base_anchor = AT(0));
        spring.settings.length = 1;
        spring.settings.stiffness = 50;
        spring.id = join(world, spring);
        assert_near(energy_of(world), 0.5 * 50 * 0.25, 1e-5);
        assert_measured("spring: period, s", period_of(world, bob, 1, 10), 2 * M_PI / 5, 0.002);
        assert_measured("spring: energy kept for 10 s", energy_of(world) / 6.25, 1, 0.02);

        spring.settings.damping = 20;
        rejoin(world, spring);
        assert_ok(rw_world_set_gravity(world, AT(10), NULL));
        step_seconds(world, 4);
        assert_near(state_of(world, spring.id).position, 1 + 2 * 10 / 50.0, 1e-3);
        rw_world_destroy(world);
    }
}

TEST(spring_of_any_stiffness_is_stable)
{
    for (int power = 2; power <= 20; power++) {
        describe_case("stiffness 1e%d", power);
        rw_world *world = hang_chain(2, (chain){RW_ROD_JOINT, 1, 1});
        for (uint32_t id = 1; id <= LINKS; id++) {
            rw_joint_def def = joint_of(world, id);
            assert_ok(rw_world_remove_joint(world, id, NULL));
            def.id = 0;
            def.kind = RW_SPRING_JOINT;
            def.settings.stiffness = powf(10, power);
            join(world, def);
        }
        double start = energy_of(world);
        step_seconds(world, 3);
        // The springs' own energy is left out: at this stiffness it is all rounding.
        double energy = rw_world_totals(world).kinetic_energy;
        for (uint32_t id = 1; id <= LINKS; id++)
            energy += GRAVITY * body_of(world, id).position[1];
        assert_below(energy, start);
        rw_world_destroy(world);
    }
}

TEST(rope_is_slack_until_it_is_taut)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = open_air(n);
        uint32_t bob = add_weighing(world, ball_at(0, -1, 0.1f), 3);
        rw_joint_def rope = PLACED(world, RW_ROPE_JOINT, bob, 0, .base_anchor = AT(0));
        rope.settings.length = 3;
        rope.id = join(world, rope);
        step_seconds(world, 0.5);
        assert_near(state_of(world, rope.id).speed, GRAVITY / 2, 1e-3);
        assert_near(state_of(world, rope.id).force[1], 0, 0);
        step_seconds(world, 1);
        assert_near(state_of(world, rope.id).position, 3, 1e-3);
        assert_near(state_of(world, rope.id).force[1], 3 * GRAVITY, 0.01);
        rope.settings.length = 2;
        rejoin(world, rope);
        step_seconds(world, 1);
        assert_near(body_of(world, bob).position[1], -2, 1e-3);
        rw_world_destroy(world);
    }
}

TEST(hinge_leaves_free_its_plane_and_no_other)
{
    EACH_DIMENSION (n, 3) {
        for (int trial = 0; trial < 10; trial++) {
            seed_random(100 * n + trial);
            float u[RW_MAX_DIMENSION], v[RW_MAX_DIMENSION], plane[RW_MAX_PLANES];
            fill_random(u, n, 1);
            fill_random(v, n, 1);
            uint32_t planes = 0;
            for (uint32_t j = 1; j < n; j++)
                for (uint32_t i = 0; i < j; i++)
                    plane[planes++] = u[i] * v[j] - u[j] * v[i];
            rw_world *world = empty_space(n);
            rw_body_def ball = random_body(n, 0, 1);
            ball.shape = (rw_shape_def){.kind = RW_BALL, .ball.radius = 0.5f};
            uint32_t id = add(world, ball);
            uint32_t hinge = join(world, PLACED(world, RW_HINGE_JOINT, id, 0, .plane = plane));
            step_seconds(world, 10);
            double size = length_of(plane, planes), speed = 0;
            for (uint32_t p = 0; p < planes; p++)
                speed += ball.spin[p] * plane[p] / size;
            for (uint32_t p = 0; p < planes; p++)
                assert_near(body_of(world, id).spin[p], speed * plane[p] / size, 1e-3);
            assert_near(state_of(world, hinge).speed, speed, 1e-3);
            assert_near(state_of(world, hinge).position, 10 * speed, 0.01);
            rw_world_destroy(world);
        }
    }
}

TEST(motor_gives_its_torque_until_it_has_its_speed)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = empty_space(n);
        uint32_t wheel = add_weighing(world, ball_at(0, 0, 1), (n + 2) / 2.0f); // of inertia 1
        rw_joint_def hinge = PLACED(world, RW_HINGE_JOINT, wheel, 0, 0);
        hinge.settings.motor_speed = 6;
        hinge.settings.max_force = 2;
        hinge.id = join(world, hinge);
        step_seconds(world, 1);
        assert_measured("motor: spin after 1 s, rad/s", body_of(world, wheel).spin[0], 2, 1e-3);
        assert_near(state_of(world, hinge.id).motor_force, 2, 1e-4);
        step_seconds(world, 4);
        assert_near(state_of(world, hinge.id).speed, 6, 1e-3);
        assert_near(state_of(world, hinge.id).position, 9 + 12, 0.02);

        hinge.settings.max_force = 0;
        hinge.settings.effort = -5;
        rejoin(world, hinge);
        step_seconds(world, 2);
        assert_near(state_of(world, hinge.id).speed, 6 - 10, 1e-3);
        rw_world_destroy(world);
    }
}

TEST(limits_stop_a_fall_and_a_motor_of_any_strength)
{
    const rw_joint_kind kinds[] = {RW_HINGE_JOINT, RW_SLIDER_JOINT};
    EACH_DIMENSION (n, 2) {
        for (int k = 0; k < 2; k++) {
            rw_world *world = open_air(n);
            uint32_t arm = add_weighing(world, cube_at(1, 0, 0.2f), 1);
            rw_joint_def def =
                PLACED(world, kinds[k], arm, 0, .anchor = AT(0), .axis = k ? AT(0, 1) : NULL);
            def.settings.lower = -0.5f;
            def.settings.upper = 0.25f;
            def.id = join(world, def);
            const float forces[] = {0, 1e9f, 1e9f, 20, 5}, speeds[] = {0, 9, -9, 2, 2};
            const float ends[] = {-0.5f, 0.25f, -0.5f, 0.25f, -0.5f};
            for (int i = 0; i < 5; i++) {
                def.settings.max_force = forces[i];
                def.settings.motor_speed = speeds[i];
                rejoin(world, def);
                for (int tick = 0; tick < 90; tick++) {
                    rw_world_step(world);
                    assert_between(state_of(world, def.id).position, -0.502, 0.252);
                }
                assert_near(state_of(world, def.id).position, ends[i], 1e-3);
                assert_near(state_of(world, def.id).force[1], GRAVITY, 0.01);
            }
            rw_world_destroy(world);
        }
    }
}

TEST(cone_keeps_a_point_joint_within_its_angle)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = open_air(n);
        rw_body_def arm = ball_at(1, 0, 0.3f);
        arm.velocity[n - 1] = 2;
        arm.linear_damping = 2;
        uint32_t id = add(world, arm);
        rw_joint_def def = PLACED(world, RW_POINT_JOINT, id, 0, .anchor = AT(0));
        def.settings.upper = 0.6f;
        join(world, def);
        step_seconds(world, 10);
        assert_near(body_of(world, id).position[1], -sin(0.6), 2e-3);
        rw_world_destroy(world);
    }
}

TEST(slider_runs_down_its_rail)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = open_air(n);
        float axis[RW_MAX_DIMENSION] = {1, -1, 1, 1, 1, 1};
        uint32_t id = add(world, cube_at(0, 0, 0.5f));
        uint32_t rail =
            join(world, PLACED(world, RW_SLIDER_JOINT, id, 0, .anchor = AT(2, 1), .axis = axis));
        step_seconds(world, 1);
        assert_measured("slider: speed after 1 s, m/s", state_of(world, rail).speed,
                        GRAVITY / sqrt(n), 1e-3);
        assert_near(body_of(world, id).velocity[0], GRAVITY / n, 1e-3);
        assert_below(length_of(body_of(world, id).spin, rw_plane_count(n)), 1e-3);
        rw_world_destroy(world);
    }
}

TEST(welded_beam_bears_its_weight_and_its_moment)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = open_air(n);
        for (uint32_t i = 0; i < 10; i++) {
            uint32_t id = add_weighing(world, cube_at(i + 0.5f, 0, 0.5f), 1);
            join(world, PLACED(world, RW_WELD_JOINT, id, id - 1, .anchor = AT(i)));
        }
        step_seconds(world, 2);
        assert_measured("welded beam of 10 m: sag, m", body_of(world, 10).position[1], 0, 0.002);
        assert_near(state_of(world, 1).force[1], 10 * GRAVITY, 0.05);
        assert_near(state_of(world, 1).torque[0], 50 * GRAVITY, 0.3);
        rw_world_destroy(world);
    }
}

/// With l = 1 to the pole's centre, a small tilt grows at the rate sqrt(m g / (J - m^2 / (M + m))).
TEST(pole_on_a_cart_falls_at_the_rate_of_theory)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = open_air(n);
        uint32_t cart = add_weighing(world, cube_at(0, 0, 0.3f), 2);
        join(world, PLACED(world, RW_SLIDER_JOINT, cart, 0, 0));
        rw_body_def pole = cube_at(-sinf(0.005f), cosf(0.005f), 0.05f);
        pole.shape.box.half_extents[1] = 1;
        assert_ok(rw_rotor_from_angles(n, AT(0.005f), pole.rotor, NULL));
        uint32_t id = add_weighing(world, pole, 1);
        uint32_t hinge = join(world, PLACED(world, RW_HINGE_JOINT, id, cart, .anchor = AT(0)));
        step_seconds(world, 1);
        double rate = sqrt(GRAVITY / (1 + 1.0025 / 3 - 1 / 3.0));
        assert_measured("pole on a cart: tilt after 1 s, rad",
                        0.005 + state_of(world, hinge).position, 0.005 * cosh(rate), 0.001);
        rw_world_destroy(world);
    }
}

/// A fast top precesses at the rate torque / angular momentum.
TEST(top_precesses)
{
    rw_world *world = open_air(3);
    rw_body_def top = cube_at(0.1f, 0, 0.2f);
    top.shape.box.half_extents[0] = 0.03f;
    top.spin[2] = 90;
    uint32_t id = add_weighing(world, top, 1);
    join(world, PLACED(world, RW_POINT_JOINT, id, 0, .anchor = AT(0)));
    step_seconds(world, 5);
    top = body_of(world, id);
    assert_near(fabsf(atan2f(top.position[2], top.position[0])),
                5 * 0.1 * GRAVITY / (90 * 0.08 / 3), 0.1);
    assert_near(top.position[1], 0, 0.005);
    rw_world_destroy(world);
}

LONG_TEST(cart_drives_as_fast_as_its_wheels_turn)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = world_with_ground(n);
        rw_body_def chassis = cube_at(0, 0.8f, 1);
        chassis.shape.box.half_extents[1] = 0.1f;
        uint32_t cart = add_weighing(world, chassis, 20);
        for (uint32_t corner = 0; corner < 1U << (n - 1); corner++) {
            rw_body_def wheel = ball_at(corner & 1 ? 1 : -1, 0.4f, 0.4f);
            for (uint32_t i = 2; i < n; i++)
                wheel.position[i] = corner >> (i - 1) & 1 ? 1 : -1;
            uint32_t id = add_weighing(world, wheel, 1);
            rw_joint_def axle = PLACED(world, RW_HINGE_JOINT, id, cart, 0);
            axle.settings.motor_speed = -5;
            axle.settings.max_force = 8;
            join(world, axle);
        }
        step_seconds(world, 3);
        assert_measured("cart: speed, m/s", body_of(world, cart).velocity[0], 5 * 0.4, 0.01);
        assert_near(body_of(world, cart).position[1], 0.8, 0.01);
        rw_world_destroy(world);
    }
}

/// Two cranks and a coupler, on a base that is itself dynamic, stay a parallelogram.
TEST(closed_loop_holds_its_shape)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = open_air(n);
        assert_ok(rw_world_set_layer_rule(world, "", "", false, NULL));
        const float centres[][2] = {{1, 0}, {0.5f, 0}, {2.5f, 0}, {2, 0}};
        uint32_t ids[4];
        for (int i = 0; i < 4; i++) {
            float drop = i == 0 ? 0 : i == 3 ? -1 : -0.5f;
            ids[i] = add_weighing(world, cube_at(centres[i][0], drop, 0.4f), 1);
        }
        join(world, PLACED(world, RW_WELD_JOINT, ids[0], 0, 0));
        uint32_t left = join(world, PLACED(world, RW_HINGE_JOINT, ids[1], ids[0], .anchor = AT(0)));
        uint32_t right =
            join(world, PLACED(world, RW_HINGE_JOINT, ids[2], ids[0], .anchor = AT(2)));
        join(world, PLACED(world, RW_HINGE_JOINT, ids[3], ids[1], .anchor = AT(1, -1)));
        uint32_t last =
            join(world, PLACED(world, RW_HINGE_JOINT, ids[3], ids[2], .anchor = AT(3, -1)));
        double widest = 0;
        for (int tick = 0; tick < 300; tick++) {
            rw_world_step(world);
            widest = fmax(widest, -state_of(world, left).position);
            assert_near(state_of(world, left).position, state_of(world, right).position, 0.005);
            assert_below(gap_of(world, last), 0.002);
        }
        assert_near(widest, M_PI / 2, 0.02);
        rw_world_destroy(world);
    }
}

TEST(joints_of_any_kind_keep_momentum_and_make_no_energy)
{
    EACH_DIMENSION (n, 2) {
        for (int trial = 0; trial < 6; trial++) {
            describe_case("%uD, trial %d", n, trial);
            seed_random(100 * n + trial);
            rw_world *world = empty_space(n);
            assert_ok(rw_world_set_layer_rule(world, "", "", false, NULL));
            add_weighing(world, random_body(n, 0, 1), 1);
            for (uint32_t id = 2; id <= 8; id++) {
                add_weighing(world, random_body(n, 0, 1), random_between(0.2f, 5));
                float anchor[RW_MAX_DIMENSION];
                fill_random(anchor, n, 0.5f);
                rw_joint_kind kind = (id + trial) % RW_DRAG_JOINT;
                join(world, PLACED(world, kind, id, 1 + random_below(id - 1), .anchor = anchor));
            }
            rw_totals before = rw_world_totals(world);
            step_seconds(world, 3);
            rw_totals after = rw_world_totals(world);
            for (uint32_t i = 0; i < n; i++)
                assert_near(after.momentum[i], before.momentum[i], 1e-3);
            for (uint32_t p = 0; p < rw_plane_count(n); p++)
                assert_near(after.angular_momentum[p], before.angular_momentum[p], 0.05);
            assert_below(after.kinetic_energy + after.potential_energy, before.kinetic_energy);
            for (uint32_t id = 1; id < 8; id++) {
                rw_joint_def def = joint_of(world, id);
                if (def.kind != RW_SLIDER_JOINT && def.kind != RW_SPRING_JOINT)
                    assert_below(gap_of(world, id), def.settings.length + 0.002);
            }
            rw_world_destroy(world);
        }
    }
}

enum {
    NET_SIDE = 16
};

/// Balls of 1 kg that hang from their top row, by the joints with the ids 1 to NET_SIDE.
static rw_world *hanging_net(uint32_t n, rw_joint_kind kind, float break_force)
{
    rw_world *world = open_air(n);
    for (int row = 0; row < NET_SIDE; row++) {
        for (int column = 0; column < NET_SIDE; column++) {
            rw_body_def ball = ball_at(column, -row, 0.2);
            ball.velocity[n - 1] = 0.01f * (float)(row + column);
            add_weighing(world, ball, 1);
        }
    }
    for (uint32_t at = 0; at < 2 * NET_SIDE * NET_SIDE; at++) {
        bool upward = at < NET_SIDE * NET_SIDE;
        uint32_t cell = at % (NET_SIDE * NET_SIDE), row = cell / NET_SIDE, column = cell % NET_SIDE;
        if (!upward && column == 0)
            continue;
        uint32_t base = !upward ? cell : row > 0 ? cell + 1 - NET_SIDE : 0;
        rw_joint_def def =
            PLACED(world, kind, cell + 1, base,
                   .anchor = AT((float)column - 0.5f * !upward, 0.5f * upward - (float)row));
        def.settings.break_force = break_force;
        join(world, def);
    }
    return world;
}

// Joints that can break take the general solver, and the others a shorter way.
TEST(net_hangs_by_its_weight_whether_or_not_it_can_break)
{
    EACH_DIMENSION (n, 2) {
        for (int hinged = 0; hinged <= (n == 2); hinged++) {
            rw_joint_kind kind = hinged ? RW_HINGE_JOINT : RW_POINT_JOINT;
            describe_case("%uD, %s", n, rw_joint_kind_name(kind));
            rw_world *plain = hanging_net(n, kind, INFINITY), *strong = hanging_net(n, kind, 1e9f);
            double gained = -rw_world_totals(plain).momentum[1], borne = 0;
            for (int tick = 0; tick < TICKS_A_SECOND; tick++) {
                rw_world_step(plain);
                rw_world_step(strong);
                for (uint32_t id = 1; id <= NET_SIDE; id++)
                    borne += state_of(plain, id).force[1] / TICKS_A_SECOND;
            }
            gained += rw_world_totals(plain).momentum[1];
            assert_near((borne - gained) / (NET_SIDE * NET_SIDE * GRAVITY), 1, 0.001);
            for (uint32_t id = 1; id <= NET_SIDE * NET_SIDE; id++) {
                for (uint32_t i = 0; i < n; i++)
                    assert_near(body_of(plain, id).position[i], body_of(strong, id).position[i],
                                1e-4);
                assert_near(state_of(plain, id).position, state_of(strong, id).position, 1e-4);
                assert_near(state_of(plain, id).force[1], state_of(strong, id).force[1], 0.1);
            }

            rw_joint_def weakened = joint_of(plain, 1);
            weakened.settings.break_force = 10;
            rejoin(plain, weakened);
            rw_world_step(plain);
            assert_int_equal(rw_world_list_joints(plain, 1, 0, NULL), 2);
            rw_world_destroy(plain);
            rw_world_destroy(strong);
        }
    }
}

RUN_TESTS(cmocka_unit_test(pendulum_keeps_its_period_and_its_energy),
          cmocka_unit_test(chain_of_fifty_links_hardly_stretches),
          cmocka_unit_test(each_link_carries_what_hangs_below_it),
          cmocka_unit_test(spring_swings_with_its_period_and_settles_by_hookes_law),
          cmocka_unit_test(spring_of_any_stiffness_is_stable),
          cmocka_unit_test(rope_is_slack_until_it_is_taut),
          cmocka_unit_test(hinge_leaves_free_its_plane_and_no_other),
          cmocka_unit_test(motor_gives_its_torque_until_it_has_its_speed),
          cmocka_unit_test(limits_stop_a_fall_and_a_motor_of_any_strength),
          cmocka_unit_test(cone_keeps_a_point_joint_within_its_angle),
          cmocka_unit_test(slider_runs_down_its_rail),
          cmocka_unit_test(welded_beam_bears_its_weight_and_its_moment),
          cmocka_unit_test(pole_on_a_cart_falls_at_the_rate_of_theory),
          cmocka_unit_test(top_precesses), cmocka_unit_test(cart_drives_as_fast_as_its_wheels_turn),
          cmocka_unit_test(closed_loop_holds_its_shape),
          cmocka_unit_test(net_hangs_by_its_weight_whether_or_not_it_can_break),
          cmocka_unit_test(joints_of_any_kind_keep_momentum_and_make_no_energy))
