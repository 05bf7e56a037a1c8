/// Layers and materials, changed while the world runs.
#include "support/worlds.h"

#include <stdio.h>
#include <string.h>

enum {
    PLATFORM = 2,
    BOX,
};

/// A box that rests, asleep, on a platform 3 m above the ground.
static rw_world *box_on_platform(uint32_t n)
{
    rw_world *world = world_with_ground(n);
    assert_ok(rw_world_add_layer(world, "platform", NULL));
    assert_ok(rw_world_add_layer(world, "ghost", NULL));
    assert_ok(rw_world_set_layer_rule(world, "ghost", "platform", false, NULL));
    rw_body_def platform = slab_at(2.75f, 0.25f, 20);
    platform.layer = "platform";
    add(world, platform);
    add(world, cube_at(0, 3.5f, 0.5f));
    step_seconds(world, 1);
    assert_true(body_of(world, BOX).asleep);
    return world;
}

static void assert_falls_from_the_next_tick(rw_world *world)
{
    assert_int_equal(count_events(world, 1, RW_CONTACT_END), 1);
    assert_near(body_of(world, BOX).velocity[1], -GRAVITY / TICKS_A_SECOND, 1e-5);
    step_seconds(world, 2);
    assert_near(body_of(world, BOX).position[1], 0.5, 0.01);
    rw_world_destroy(world);
}

TEST(body_drops_through_a_platform_when_its_layer_changes)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = box_on_platform(n);
        assert_ok(rw_world_set_body_layer(world, BOX, "ghost", NULL));
        assert_falls_from_the_next_tick(world);
    }
}

TEST(layer_change_wakes_what_rests_on_it)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = box_on_platform(n);
        assert_ok(rw_world_set_layer_rule(world, "ghost", "default", false, NULL));
        assert_true(body_of(world, BOX).asleep);
        assert_ok(rw_world_set_body_layer(world, PLATFORM, "ghost", NULL));
        assert_falls_from_the_next_tick(world);
    }
}

TEST(rule_acts_on_existing_contacts)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = box_on_platform(n);
        assert_ok(rw_world_set_layer_rule(world, "default", "platform", false, NULL));
        assert_false(rw_world_layers_collide(world, 1, 0));
        assert_falls_from_the_next_tick(world);
    }
}

TEST(changes_leave_velocities_alone)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = box_on_platform(n);
        rw_impulse kick = {.linear = {3}, .angular = {0.1f}};
        assert_ok(rw_world_apply_impulse(world, BOX, &kick, NULL));
        step_ticks(world, 5);
        rw_body_def before = body_of(world, BOX);
        assert_ok(rw_world_set_body_layer(world, BOX, "ghost", NULL));
        assert_ok(rw_world_set_layer_rule(world, "ghost", "default", false, NULL));
        rw_body_def after = body_of(world, BOX);
        assert_memory_equal(before.velocity, after.velocity, sizeof after.velocity);
        assert_memory_equal(before.spin, after.spin, sizeof after.spin);
        rw_world_destroy(world);
    }
}

TEST(sleepers_that_overlap_part_once_their_layers_collide)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = world_with_ground(n);
        assert_ok(rw_world_add_layer(world, "orb", NULL));
        assert_ok(rw_world_set_layer_rule(world, "orb", "orb", false, NULL));
        for (int i = 0; i < 2; i++) {
            rw_body_def ball = ball_at(0.6f * i, 0.5f, 0.5f);
            ball.layer = "orb";
            add(world, ball);
        }
        step_seconds(world, 1);
        assert_true(body_of(world, 2).asleep && body_of(world, 3).asleep);
        assert_ok(rw_world_set_layer_rule(world, "orb", "orb", true, NULL));
        assert_int_equal(count_events(world, 1, RW_CONTACT_BEGIN), 1);
        step_seconds(world, 1);
        assert_above(body_of(world, 3).position[0] - body_of(world, 2).position[0], 0.99);
        rw_world_destroy(world);
    }
}

TEST(tables_grow_to_their_limit_and_keep_their_cells)
{
    rw_world *world = box_on_platform(built_up_to(4));
    char name[16], previous[16] = "ghost";
    for (int i = 3; i < RW_MAX_LAYERS; i++) {
        snprintf(name, sizeof name, "%d", i);
        assert_ok(rw_world_add_layer(world, name, NULL));
        assert_ok(rw_world_set_layer_rule(world, name, previous, false, NULL));
        memcpy(previous, name, sizeof name);
    }
    assert_int_equal(rw_world_add_layer(world, "one more", NULL), RW_LIMIT);
    for (uint32_t a = 1; a < RW_MAX_LAYERS; a += 13)
        for (uint32_t b = 1; b < RW_MAX_LAYERS; b++)
            assert_int_equal(rw_world_layers_collide(world, a, b), a != b + 1 && b != a + 1);

    set_material(world, "ice", 0.02f, 0.1f);
    rw_material_pair pair = {"ice", "default", .has_friction = true, .friction = 0.3f};
    assert_ok(rw_world_set_material_pair(world, &pair, NULL));
    for (int i = 2; i < 1100; i++) {
        snprintf(name, sizeof name, "%d", i);
        set_material(world, name, 0.5f, 0.7f);
    }
    assert_near(rw_world_material_pair(world, 0, 1).friction, 0.3f, 0);
    assert_near(rw_world_material_pair(world, 1099, 1).friction, 0.1, 1e-7);
    assert_near(rw_world_material_pair(world, 1, 1099).restitution, 0.7f, 0);
    assert_true(body_of(world, BOX).asleep);
    rw_world_destroy(world);
}

TEST(only_the_cells_that_are_set_are_listed_and_they_come_in_order)
{
    rw_world *world = world_with_ground(2);
    const char *names[] = {"default", "1", "2", "3"};
    for (int i = 1; i < 4; i++) {
        assert_ok(rw_world_add_layer(world, names[i], NULL));
        set_material(world, names[i], 0.5f, 0);
    }
    const struct {
        int a, b;
        float friction; ///< 0 unsets the cell
    } changes[] = {{3, 3, 1}, {2, 1, 2}, {0, 3, 3}, {1, 0, 4}, {1, 2, 0},
                   {2, 2, 0}, {2, 0, 5}, {0, 2, 0}, {3, 0, 6}};
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        rw_material_pair pair = {names[changes[i].a], names[changes[i].b],
                                 .has_friction = changes[i].friction > 0,
                                 .friction = changes[i].friction};
        assert_ok(rw_world_set_material_pair(world, &pair, NULL));
        assert_ok(rw_world_set_layer_rule(world, pair.a, pair.b, !pair.has_friction, NULL));
    }
    const rw_table_cell expected[] = {{0, 1}, {0, 3}, {3, 3}};
    rw_table_cell rules[10], pairs[10];
    assert_int_equal(rw_world_list_layer_rules(world, rules), 3);
    assert_int_equal(rw_world_list_material_pairs(world, pairs), 3);
    assert_memory_equal(rules, expected, sizeof expected);
    assert_memory_equal(pairs, expected, sizeof expected);
    assert_near(rw_world_material_pair(world, 0, 1).friction, 4, 0);
    assert_near(rw_world_material_pair(world, 0, 3).friction, 6, 0);
    assert_near(rw_world_material_pair(world, 3, 3).friction, 1, 0);
    assert_near(rw_world_material_pair(world, 1, 2).friction, 0.5, 0);
    rw_world_destroy(world);
}

TEST(sleeper_slides_off_when_its_friction_is_taken_away)
{
    EACH_DIMENSION (n, 2) {
        for (int by_pair = 0; by_pair < 2; by_pair++) {
            rw_world *world = world_with_ground(n);
            assert_ok(rw_world_set_gravity(world, (float[RW_MAX_DIMENSION]){2, -10}, NULL));
            uint32_t box = add(world, cube_at(0, 0.5f, 0.5f));
            step_seconds(world, 1);
            assert_true(body_of(world, box).asleep);
            if (by_pair)
                assert_ok(rw_world_set_material_pair(
                    world, &(rw_material_pair){.has_friction = true}, NULL));
            else
                set_material(world, "default", 0, 0);
            step_seconds(world, 1);
            assert_near(body_of(world, box).velocity[0], 2, 0.02);
            rw_world_destroy(world);
        }
    }
}

RUN_TESTS(cmocka_unit_test(body_drops_through_a_platform_when_its_layer_changes),
          cmocka_unit_test(layer_change_wakes_what_rests_on_it),
          cmocka_unit_test(rule_acts_on_existing_contacts),
          cmocka_unit_test(changes_leave_velocities_alone),
          cmocka_unit_test(sleepers_that_overlap_part_once_their_layers_collide),
          cmocka_unit_test(tables_grow_to_their_limit_and_keep_their_cells),
          cmocka_unit_test(only_the_cells_that_are_set_are_listed_and_they_come_in_order),
          cmocka_unit_test(sleeper_slides_off_when_its_friction_is_taken_away))
