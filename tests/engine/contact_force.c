#include "support/worlds.h"

static void assert_force(const rw_world *world, uint32_t id, double x, double y)
{
    float force[RW_MAX_DIMENSION] = {0};
    assert_ok(rw_world_read_contact_force(world, id, force, NULL));
    assert_near(force[0], x, 0.02);
    assert_near(force[1], y, 0.02);
    assert_near(length_of(force + 2, RW_MAX_DIMENSION - 2), 0, 0.02);
}

static uint32_t add_cube(rw_world *world, float height, float mass, float push)
{
    rw_body_def cube = cube_at(0, height, 0.5f);
    cube.mass = mass;
    cube.force[0] = push;
    return add(world, cube);
}

TEST(contacts_balance_the_weight_and_the_push_on_each_body_at_rest)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = world_with_ground(n);
        uint32_t lower = add_cube(world, 0.5f, 3, 4), upper = add_cube(world, 1.5f, 2, 0);
        step_seconds(world, 3);
        assert_force(world, upper, 0, 2 * GRAVITY);
        assert_force(world, lower, -4, 3 * GRAVITY);
        assert_force(world, 1, 4, -5 * GRAVITY);
        rw_body_contact contacts[2];
        assert_int_equal(rw_world_read_body_contacts(world, lower, 2, contacts), 2);
        assert_true(contacts[0].other == 1 && contacts[1].other == upper);
        assert_near(contacts[0].force[1], 5 * GRAVITY, 0.02);
        assert_near(contacts[1].force[1], -2 * GRAVITY, 0.02);
        assert_near(contacts[1].normal[1], -1, 0.001);
        assert_near(contacts[1].point[1], 1, 0.01);
        rw_world_destroy(world);
    }
}

TEST(body_in_the_air_feels_no_contact_force)
{
    rw_world *world = world_with_ground(3);
    uint32_t falling = add_cube(world, 5, 1, 0);
    step_ticks(world, 5);
    assert_force(world, falling, 0, 0);
    float force[RW_MAX_DIMENSION];
    assert_int_equal(rw_world_read_contact_force(world, falling + 1, force, NULL), RW_NOT_FOUND);
    rw_world_destroy(world);
}

RUN_TESTS(cmocka_unit_test(contacts_balance_the_weight_and_the_push_on_each_body_at_rest),
          cmocka_unit_test(body_in_the_air_feels_no_contact_force))
