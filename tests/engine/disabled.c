#include "support/joints.h"

static void set_disabled(rw_world *world, uint32_t id, bool disabled)
{
    rw_body_def def = body_of(world, id);
    def.disabled = disabled;
    rewrite(world, def);
}

TEST(disabled_body_stands_still_and_lets_fall_what_slept_on_it)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = world_with_ground(n);
        uint32_t lower = add(world, cube_at(0, 0.5f, 0.5f));
        uint32_t upper = add(world, cube_at(0, 1.5f, 0.5f));
        step_seconds(world, 1);
        assert_true(body_of(world, upper).asleep);
        float height = body_of(world, lower).position[1];
        set_disabled(world, lower, true);
        step_seconds(world, 1);
        assert_near(body_of(world, lower).position[1], height, 0);
        assert_near(body_of(world, upper).position[1], 0.5, 0.01);
        rw_world_destroy(world);
    }
}

TEST(enabled_body_has_its_mass_and_its_contacts_again)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = world_with_ground(n);
        uint32_t id = add_weighing(world, ball_at(0, 3, 0.5f), 50);
        set_disabled(world, id, true);
        step_seconds(world, 1);
        assert_near(body_of(world, id).position[1], 3, 0);
        set_disabled(world, id, false);
        step_seconds(world, 2);
        assert_near(body_of(world, id).mass, 50, 0);
        assert_near(body_of(world, id).position[1], 0.5, 0.01);
        rw_world_destroy(world);
    }
}

TEST(joint_to_a_disabled_body_holds_and_a_disabled_joint_does_not)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = open_air(n);
        uint32_t hook = add(world, ball_at(0, 3, 0.2f)), load = add(world, ball_at(0, 2, 0.2f));
        uint32_t weld = join(world, PLACED(world, RW_WELD_JOINT, load, hook, .anchor = AT(0, 3)));
        set_disabled(world, hook, true);
        step_seconds(world, 1);
        assert_near(body_of(world, load).position[1], 2, 0.001);
        rw_joint_def def = joint_of(world, weld);
        def.disabled = true;
        rejoin(world, def);
        step_seconds(world, 1);
        assert_near(body_of(world, load).position[1], 2 - GRAVITY / 2, 0.03);
        rw_world_destroy(world);
    }
}

RUN_TESTS(cmocka_unit_test(disabled_body_stands_still_and_lets_fall_what_slept_on_it),
          cmocka_unit_test(enabled_body_has_its_mass_and_its_contacts_again),
          cmocka_unit_test(joint_to_a_disabled_body_holds_and_a_disabled_joint_does_not))
