#include "support/worlds.h"

enum {
    GROUND = 1,
    BOTTOM,
    TOP,
    BYSTANDER,
};

static rw_world *sleeping_stack(uint32_t n)
{
    rw_world *world = world_with_ground(n);
    add(world, cube_at(0, 0.5f, 0.5f));
    add(world, cube_at(0, 1.5f, 0.5f));
    add(world, cube_at(5, 0.5f, 0.5f));
    step_seconds(world, 1.5);
    assert_int_equal(rw_world_counts(world).awake_bodies, 0);
    return world;
}

static void kick(rw_world *world)
{
    assert_ok(rw_world_apply_impulse(world, BOTTOM, &(rw_impulse){.linear = {1}}, NULL));
}

static void remove_support(rw_world *world)
{
    assert_ok(rw_world_remove_body(world, BOTTOM, NULL));
}

static void move_support(rw_world *world)
{
    rw_body_def support = body_of(world, BOTTOM);
    support.position[0] = -5;
    rewrite(world, support);
}

static void drop_a_ball(rw_world *world)
{
    add(world, ball_at(0, 2.6f, 0.5f));
    step_ticks(world, 12);
}

static void put_a_wall_through_it(rw_world *world)
{
    rw_body_def wall = cube_at(0.9f, 0.5f, 0.5f);
    wall.kind = RW_STATIC;
    add(world, wall);
}

TEST(each_disturbance_wakes_the_island_and_no_other)
{
    void (*const disturbances[])(rw_world *) = {kick, remove_support, move_support, drop_a_ball,
                                                put_a_wall_through_it};
    EACH_DIMENSION (n, 2) {
        for (size_t i = 0; i < sizeof disturbances / sizeof *disturbances; i++) {
            rw_world *world = sleeping_stack(n);
            disturbances[i](world);
            rw_world_step(world);
            assert_false(body_of(world, TOP).asleep);
            assert_true(body_of(world, BYSTANDER).asleep);
            rw_world_destroy(world);
        }
    }
}

TEST(all_follow_new_gravity_and_a_lowered_ground)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = sleeping_stack(n);
        rw_body_def ground = body_of(world, GROUND);
        ground.position[1] = -1;
        rewrite(world, ground);
        step_seconds(world, 3);
        assert_near(body_of(world, TOP).position[1], 0.5, 0.01);
        assert_int_equal(rw_world_counts(world).awake_bodies, 0);
        assert_ok(rw_world_set_gravity(world, (float[RW_MAX_DIMENSION]){0, 2}, NULL));
        step_seconds(world, 1);
        assert_near(body_of(world, BYSTANDER).velocity[1], 2, 0.02);
        rw_world_destroy(world);
    }
}

TEST(sleeping_and_waking_move_nothing_and_end_no_contact)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = sleeping_stack(n);
        double height = body_of(world, TOP).position[1];
        assert_ok(rw_world_apply_impulse(world, TOP, &(rw_impulse){0}, NULL));
        for (int tick = 0; tick < 60; tick++) {
            rw_world_step(world);
            assert_int_equal(rw_world_events(world).count, 0);
            assert_near(body_of(world, TOP).position[1], height, 2e-4);
        }
        assert_true(body_of(world, TOP).asleep);
        rw_world_destroy(world);
    }
}

TEST(stack_that_starts_asleep_wakes_as_one)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = world_with_ground(n);
        for (int i = 0; i < 4; i++) {
            rw_body_def box = cube_at(0, 0.5f + i, 0.5f);
            box.asleep = true;
            add(world, box);
        }
        step_ticks(world, 2);
        assert_int_equal(rw_world_counts(world).awake_bodies, 0);
        kick(world);
        assert_int_equal(rw_world_counts(world).awake_bodies, 4);
        rw_world_destroy(world);
    }
}

RUN_TESTS(cmocka_unit_test(each_disturbance_wakes_the_island_and_no_other),
          cmocka_unit_test(all_follow_new_gravity_and_a_lowered_ground),
          cmocka_unit_test(sleeping_and_waking_move_nothing_and_end_no_contact),
          cmocka_unit_test(stack_that_starts_asleep_wakes_as_one))
