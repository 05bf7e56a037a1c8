/// Surface velocities.
#include "support/joints.h"
#include "support/softs.h"

enum {
    BELT = 1
};

/// Its top is at y = 0, and runs along x at 2 m/s.
static rw_world *world_with_belt(uint32_t n)
{
    rw_world *world = make_world(rw_default_world_def(n));
    rw_body_def belt = slab_at(-0.5f, 0.5f, 20);
    belt.surface_velocity[0] = 2;
    add(world, belt);
    return world;
}

TEST(friction_brings_a_box_up_to_the_speed_of_the_belt)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = world_with_belt(n);
        rw_body_def def = cube_at(0, 0.25f, 0.25f);
        def.asleep = true;
        uint32_t id = add(world, def);
        step_seconds(world, 0.3);
        assert_near(body_of(world, id).velocity[0], 0.5 * GRAVITY * 0.3, 0.05);
        step_seconds(world, 1);
        assert_near(body_of(world, id).velocity[0], 2, 1e-3);
        rw_world_destroy(world);
    }
}

TEST(a_ball_ends_up_rolling_backward_on_it_also_if_it_bounces)
{
    EACH_DIMENSION (n, 2) {
        for (int bounces = 0; bounces < 2; bounces++) {
            rw_world *world = world_with_belt(n);
            set_material(world, "default", 0.5f, bounces ? 0.9f : 0);
            rw_body_def def = ball_at(0, 0.5f, 0.5f);
            def.velocity[1] = bounces ? -5 : 0;
            uint32_t id = add(world, def);
            step_seconds(world, 0.5);
            double inertia = 2.0 / (n + 2), substep = 0.25 / TICKS_A_SECOND;
            double rebound = 0.9 * (5 + GRAVITY * substep);
            assert_near(body_of(world, id).velocity[0], 2 * inertia / (1 + inertia), 0.01);
            assert_near(body_of(world, id).velocity[1],
                        bounces ? rebound - (0.5 - substep) * GRAVITY : 0, 0.01);
            rw_world_destroy(world);
        }
    }
}

TEST(what_is_jammed_on_it_sleeps_only_while_it_stands_still)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = world_with_belt(n);
        rw_body_def wall = cube_at(1.25f, 1, 1), belt = body_of(world, BELT);
        wall.kind = RW_STATIC;
        add(world, wall);
        uint32_t id = add(world, cube_at(0, 0.25f, 0.25f));
        step_seconds(world, 2);
        assert_false(body_of(world, id).asleep);
        belt.surface_velocity[0] = 0;
        rewrite(world, belt);
        step_seconds(world, 2);
        assert_true(body_of(world, id).asleep);
        belt.surface_velocity[0] = -0.01f;
        rewrite(world, belt);
        step_seconds(world, 2);
        assert_near(body_of(world, id).position[0], -0.02, 3e-3);
        rw_world_destroy(world);
    }
}

TEST(it_turns_with_its_body_and_drives_one_that_is_free)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = world_with_ground(n);
        rw_body_def track = cube_at(0, 0.5f, 0.5f);
        track.surface_velocity[1] = 1; // which a quarter turn points along -x
        assert_ok(rw_rotor_from_angles(n, AT((float)M_PI_2), track.rotor, NULL));
        uint32_t id = add(world, track);
        step_seconds(world, 1);
        assert_near(body_of(world, id).velocity[0], 1, 1e-3);
        rw_world_destroy(world);
    }
}

TEST(it_carries_a_character)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = world_with_belt(n);
        rw_body_def def = ball_at(0, 0.505f, 0.5f);
        def.kind = RW_KINEMATIC;
        def.character.enabled = true;
        def.character.walk[0] = -0.5f;
        uint32_t id = add(world, def);
        step_seconds(world, 2);
        assert_near(body_of(world, id).position[0], 3, 0.01);
        def = body_of(world, id);
        def.character.jump = 4;
        rewrite(world, def);
        step_seconds(world, 0.5);
        assert_near(body_of(world, id).position[0], 3.75, 0.01);
        rw_world_destroy(world);
    }
}

TEST(it_carries_a_soft_body_however_slowly)
{
    const float speeds[] = {1, 0.004f};
    EACH_DIMENSION (n, 2) {
        for (int k = 0; k < 2; k++) {
            rw_world *world = world_with_belt(n);
            rw_body_def belt = body_of(world, BELT);
            belt.surface_velocity[0] = speeds[k];
            rewrite(world, belt);
            uint32_t id = add_soft(world, rope_between(-1, (float)SKIN, 1, (float)SKIN, 4));
            step_seconds(world, 2);
            assert_near(nodes_of(world, id)[0].velocity[0] / speeds[k], 1, 0.02);
            rw_world_destroy(world);
        }
    }
}

RUN_TESTS(cmocka_unit_test(friction_brings_a_box_up_to_the_speed_of_the_belt),
          cmocka_unit_test(a_ball_ends_up_rolling_backward_on_it_also_if_it_bounces),
          cmocka_unit_test(what_is_jammed_on_it_sleeps_only_while_it_stands_still),
          cmocka_unit_test(it_turns_with_its_body_and_drives_one_that_is_free),
          cmocka_unit_test(it_carries_a_character),
          cmocka_unit_test(it_carries_a_soft_body_however_slowly))
