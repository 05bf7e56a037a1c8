/// What a body can be: kinematic, damped, locked, pushed, fast.
#include "support/worlds.h"

TEST(kinematic_platform_carries_a_box_and_is_not_moved_by_it)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = make_world(rw_default_world_def(n));
        rw_body_def platform = slab_at(0, 0.5f, 3);
        platform.kind = RW_KINEMATIC;
        platform.id = add(world, platform);
        uint32_t box = add(world, cube_at(0, 1, 0.5f));
        step_seconds(world, 1);
        assert_true(body_of(world, box).asleep);
        platform.velocity[0] = platform.velocity[1] = 0.02f; // slower than a sleeper may be
        rewrite(world, platform);
        step_seconds(world, 10);
        for (int axis = 0; axis < 2; axis++) {
            assert_near(body_of(world, platform.id).position[axis], 0.2, 1e-4);
            assert_near(body_of(world, box).position[axis], 0.2 + axis, 0.005);
        }
        rw_world_destroy(world);
    }
}

TEST(damping_decays_exponentially)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = empty_space(n);
        rw_body_def box = cube_at(0, 0, 0.5f);
        box.shape.box.half_extents[0] = 1;
        box.velocity[0] = box.spin[0] = 1;
        box.linear_damping = 0.5f;
        box.angular_damping = 1;
        add(world, box);
        step_seconds(world, 2);
        assert_measured("damping: speed left", body_of(world, 1).velocity[0], exp(-1), 0.004);
        assert_measured("damping: spin left", body_of(world, 1).spin[0], exp(-2), 0.002);
        rw_world_destroy(world);
    }
}

TEST(force_torque_and_gravity_scale_last)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = make_world(rw_default_world_def(n));
        rw_body_def box = cube_at(0, 0, 0.5f);
        uint32_t plane = rw_plane_count(n) - 1;
        box.mass = 2;
        box.gravity_scale = -0.5f;
        box.force[0] = 3;
        box.torque[plane] = 0.5f;
        add(world, box);
        step_seconds(world, 2);
        box = body_of(world, 1);
        assert_near(box.velocity[0], 3, 1e-3);
        assert_near(box.velocity[1], GRAVITY, 1e-3);
        assert_near(box.spin[plane], 0.5 / (2 / 6.0) * 2, 1e-3);
        rw_world_destroy(world);
    }
}

TEST(rolling_resistance_stops_a_ball)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = world_with_ground(n);
        assert_ok(rw_world_set_material(world, &(rw_material){"default", 1, 0, 0.05f}, NULL));
        rw_body_def ball = ball_at(0, 0.5f, 0.5f);
        ball.velocity[0] = 2;
        ball.spin[0] = -4;
        uint32_t id = add(world, ball);
        step_seconds(world, 8);
        double expected = 4 / (2 * 0.05 * GRAVITY * (n + 2) / (n + 4));
        assert_measured("rolling resistance: distance, m", body_of(world, id).position[0], expected,
                        0.02 * expected);
        assert_true(body_of(world, id).asleep);
        rw_world_destroy(world);
    }
}

TEST(locks_hold_in_a_crash)
{
    EACH_DIMENSION (n, 2) {
        seed_random(n);
        rw_world *world = world_with_ground(n);
        rw_body_def locked[6];
        for (int i = 0; i < 6; i++) {
            locked[i] = random_body(n, 1.5f + 2 * i, 0.3f);
            locked[i].locked_axes = i % 2;
            locked[i].locked_planes = i % 3 == 0 ? (1 << rw_plane_count(n)) - 1 : i % 3 - 1;
            locked[i].id = add(world, locked[i]);
        }
        for (int tick = 0; tick < 200; tick++) {
            rw_world_step(world);
            for (int i = 0; i < 6; i++) {
                rw_body_def now = body_of(world, locked[i].id);
                if (locked[i].locked_axes)
                    assert_near(now.position[0], locked[i].position[0], 0);
                if (locked[i].locked_planes)
                    assert_near(now.spin[0], 0, 0);
                if (i % 3 == 0)
                    assert_near(now.rotor[0], locked[i].rotor[0], 1e-4);
                assert_between(now.position[1], 0.15, 13);
            }
        }
        rw_world_destroy(world);
    }
}

TEST(writing_a_body_as_it_was_read_keeps_its_bits)
{
    EACH_DIMENSION (n, 2) {
        seed_random(n);
        for (int i = 0; i < 10; i++) {
            rw_body_def def = random_body(n, 0, 1);
            rw_world *plain = empty_space(n), *written = empty_space(n);
            add(plain, def);
            add(written, def);
            for (int tick = 0; tick < 20; tick++) {
                rewrite(written, body_of(written, 1));
                rw_world_step(written);
                rw_world_step(plain);
            }
            rw_body_def a = body_of(plain, 1), b = body_of(written, 1);
            assert_memory_equal(a.rotor, b.rotor, sizeof a.rotor);
            assert_memory_equal(a.spin, b.spin, sizeof a.spin);
            rw_world_destroy(plain);
            rw_world_destroy(written);
        }
    }
}

static rw_body_def thin_wall(float x)
{
    rw_body_def wall = slab_at(0, 1000, 1000);
    wall.shape.box.half_extents[0] = 0.01f;
    wall.position[0] = x;
    return wall;
}

static void assert_never_past(rw_world *world, uint32_t id, double low, double high)
{
    for (int tick = 0; tick < 30; tick++) {
        rw_world_step(world);
        assert_between(body_of(world, id).position[0], low, high);
    }
    rw_world_destroy(world);
}

TEST(fast_ball_never_passes_a_thin_wall)
{
    EACH_DIMENSION (n, 2) {
        for (int seed = 0; seed < 100; seed++) {
            seed_random(seed);
            rw_world *world = empty_space(n);
            set_material(world, "default", 0.5f, seed % 3 * 0.5f);
            float gap = random_between(0.3f, 12);
            add(world, thin_wall(0));
            add(world, thin_wall(-gap));
            rw_body_def ball = ball_at(-gap / 2, 0, 0.05f);
            fill_random(ball.velocity, n, 1);
            ball.velocity[0] = random_between(0.3f, 3);
            double speed = length_of(ball.velocity, n);
            for (uint32_t i = 0; i < n; i++)
                ball.velocity[i] *= 300 / speed;
            assert_never_past(world, add(world, ball), -gap, 0);
        }
    }
}

/// A ball at rest, which a heavy one strikes toward x = 0 in the middle of a tick.
static uint32_t add_struck_ball(rw_world *world, bool bullet)
{
    set_material(world, "default", 0, 1);
    assert_ok(rw_world_add_layer(world, "hammer", NULL));
    assert_ok(rw_world_add_layer(world, "wall", NULL));
    assert_ok(rw_world_set_layer_rule(world, "hammer", "wall", false, NULL));
    rw_body_def hammer = ball_at(-3, 0, 0.2f), ball = ball_at(-2.5f, 0, 0.05f);
    hammer.velocity[0] = 150;
    hammer.mass = ball.mass = 1;
    hammer.layer = "hammer";
    ball.bullet = bullet;
    add(world, hammer);
    return add(world, ball);
}

TEST(ball_that_is_struck_within_a_tick_stops_at_a_wall)
{
    EACH_DIMENSION (n, 2) {
        for (int bullet = 0; bullet < 2; bullet++) {
            rw_world *world = empty_space(n);
            uint32_t ball = add_struck_ball(world, bullet);
            rw_body_def wall = thin_wall(-1);
            wall.layer = "wall";
            wall.kind = bullet ? RW_DYNAMIC : RW_STATIC;
            wall.mass = 1e6f;
            add(world, wall);
            assert_never_past(world, ball, -INFINITY, -1);
        }
    }
}

TEST(fast_ball_is_not_deflected_by_what_it_only_passes)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = empty_space(n);
        add(world, slab_at(0, 0.5f, 0.5f));
        rw_body_def ball = ball_at(-2, 0.6f, 0.05f);
        ball.velocity[0] = 300;
        uint32_t id = add(world, ball);
        assert_int_equal(count_events(world, 3, RW_CONTACT_BEGIN), 0);
        assert_near(body_of(world, id).velocity[0], 300, 0);
        rw_world_destroy(world);
    }
}

TEST(body_that_leaves_the_bounds_is_removed_and_reported)
{
    EACH_DIMENSION (n, 2) {
        rw_world_def def = rw_default_world_def(n);
        def.bounds_min[1] = -4.905f;
        rw_world *world = make_world(def);
        uint32_t id = add(world, ball_at(0, 0, 1));
        step_ticks(world, 59);
        assert_int_equal(rw_world_counts(world).bodies, 1);
        rw_world_step(world);
        assert_int_equal(rw_world_events(world).escaped_count, 1);
        assert_int_equal(rw_world_events(world).escaped[0], id);
        assert_int_equal(rw_world_remove_body(world, id, NULL), RW_NOT_FOUND);
        rw_world_destroy(world);
    }
}

/// It shares arrays with the world's, so it must not be taken for the shape that it was.
TEST(shape_that_is_read_and_altered_is_another)
{
    const float points[] = {0, 0, 1, 0, 0, 1, 1, 1};
    const uint32_t simplices[] = {0, 1, 1, 2}, others[] = {0, 2, 2, 3};
    const rw_part_def parts[] = {{.shape.ball.radius = 1}, {.shape.ball.radius = 2}};
    const rw_shape_def hull = {RW_HULL, .hull = {points, 4}};
    const rw_shape_def compound = {RW_COMPOUND, .compound = {parts, 2}};
    const rw_shape_def mesh = {RW_MESH, .mesh = {points, simplices, 4, 2}};
    const rw_shape_def field = {RW_HEIGHT_FIELD, .height_field = {points, {8}, {1}}};
    const rw_shape_def shapes[] = {hull, compound, mesh, mesh, mesh, field, field, hull};
    rw_world *world = empty_space(2);
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        rw_body_def def = slab_at(0, 1, 1);
        def.shape = shapes[i];
        uint32_t id = add(world, def);
        uint64_t hash = rw_world_shape_hash(world, id);
        rewrite(world, body_of(world, id));
        assert_int_equal(rw_world_shape_hash(world, id), hash);

        def = body_of(world, id);
        rw_shape_def *shape = &def.shape;
        uint32_t *counts[] = {&shape->hull.point_count, &shape->compound.part_count,
                              &shape->mesh.point_count, &shape->mesh.simplex_count};
        if (i < 4)
            --*counts[i];
        else if (i == 4)
            shape->mesh.simplices = others;
        else if (i == 5)
            shape->height_field.counts[0]--;
        else if (i == 6)
            shape->height_field.spacing[0] = 2;
        else
            *shape = (rw_shape_def){RW_MESH, .mesh = {shape->hull.points, simplices, 4, 2}};
        rewrite(world, def);
        assert_int_not_equal(rw_world_shape_hash(world, id), hash);
    }
    rw_world_destroy(world);
}

RUN_TESTS(cmocka_unit_test(shape_that_is_read_and_altered_is_another),
          cmocka_unit_test(kinematic_platform_carries_a_box_and_is_not_moved_by_it),
          cmocka_unit_test(damping_decays_exponentially),
          cmocka_unit_test(force_torque_and_gravity_scale_last),
          cmocka_unit_test(rolling_resistance_stops_a_ball),
          cmocka_unit_test(locks_hold_in_a_crash),
          cmocka_unit_test(writing_a_body_as_it_was_read_keeps_its_bits),
          cmocka_unit_test(fast_ball_never_passes_a_thin_wall),
          cmocka_unit_test(ball_that_is_struck_within_a_tick_stops_at_a_wall),
          cmocka_unit_test(fast_ball_is_not_deflected_by_what_it_only_passes),
          cmocka_unit_test(body_that_leaves_the_bounds_is_removed_and_reported))
