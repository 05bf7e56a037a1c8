/// The layers and materials of a compound's parts, and groups.
#include "support/joints.h"
#include "support/softs.h"

/// With a layer "ghost" that collides with nothing.
static rw_world *haunted(rw_world *world)
{
    assert_ok(rw_world_add_layer(world, "ghost", NULL));
    assert_ok(rw_world_set_layer_rule(world, "ghost", "default", false, NULL));
    assert_ok(rw_world_set_layer_rule(world, "ghost", "ghost", false, NULL));
    return world;
}

/// A cube of half extent 0.5 on the body's layer, within a ghost of 1. It lasts until the next
/// call.
static rw_body_def shrouded_at(float y)
{
    static rw_part_def parts[2];
    parts[0] = (rw_part_def){cube_at(0, 0, 1).shape, .layer = "ghost"};
    parts[1] = (rw_part_def){.shape = cube_at(0, 0, 0.5f).shape};
    rw_body_def def = ball_at(0, y, 1);
    def.shape = (rw_shape_def){.kind = RW_COMPOUND, .compound = {parts, 2}};
    return def;
}

static rw_body_def with_kind(rw_body_def def, rw_body_kind kind)
{
    def.kind = kind;
    def.character.enabled = kind == RW_KINEMATIC;
    return def;
}

TEST(a_ghost_part_makes_no_pair_until_its_rule_changes)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = haunted(world_with_ground(n));
        uint32_t id = add(world, shrouded_at(1.2f));
        step_seconds(world, 2);
        assert_near(body_of(world, id).position[1], 0.5, 0.01);
        assert_int_equal(rw_world_counts(world).pairs, 1);
        assert_string_equal(body_of(world, id).shape.compound.parts[0].layer, "ghost");
        for (int collides = 1; collides >= 0; collides--) {
            assert_ok(rw_world_set_layer_rule(world, "ghost", "default", collides, NULL));
            step_seconds(world, 2);
            assert_near(body_of(world, id).position[1], collides ? 1 : 0.5, 0.01);
        }
        rw_world_destroy(world);
    }
}

TEST(characters_soft_bodies_and_fast_bodies_pass_a_ghost_part)
{
    EACH_DIMENSION (n, 2) {
        for (int k = 0; k < 3; k++) {
            rw_world *world = haunted(make_world(rw_default_world_def(n)));
            add(world, with_kind(shrouded_at(0), RW_STATIC));
            rw_body_def ball = with_kind(ball_at(0, 2, 0.1f), k == 0 ? RW_KINEMATIC : RW_DYNAMIC);
            ball.velocity[1] = k == 1 ? -200 : 0;
            uint32_t id =
                k < 2 ? add(world, ball) : add_soft(world, rope_between(-0.2f, 2, 0.2f, 2, 3));
            step_seconds(world, 1.5);
            assert_near(k < 2 ? body_of(world, id).position[1] - 0.1
                              : survey(world, id).low[1] - SKIN,
                        0.5, 0.01);
            rw_world_destroy(world);
        }
    }
}

TEST(a_struck_body_is_swept_by_the_parts_that_collide)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = haunted(empty_space(n));
        rw_body_def pole = with_kind(ball_at(0, -3, 0.2f), RW_STATIC), def = shrouded_at(0);
        rw_part_def parts[] = {def.shape.compound.parts[0],
                               {cube_at(0, 0, 0.2f).shape, .position = {2}}};
        def.shape.compound.parts = parts;
        def.velocity[1] = -100;
        add(world, pole);
        uint32_t id = add(world, def);
        step_ticks(world, 6);
        assert_near(body_of(world, id).position[1], -10, 1e-3);
        rw_world_destroy(world);
    }
}

TEST(sensors_and_queries_go_by_the_layers_of_parts)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = haunted(empty_space(n));
        rw_body_def sensor = with_kind(ball_at(0, 0.9f, 0.2f), RW_STATIC);
        sensor.sensor = true;
        add(world, sensor);
        add(world, shrouded_at(0));
        assert_int_equal(count_events(world, 2, RW_SENSOR_ENTER), 0);
        const rw_filter filters[] = {{0},
                                     {.layers = (const char *[]){"ghost"}, .layer_count = 1},
                                     {.layers = (const char *[]){"default"}, .layer_count = 1},
                                     {.as_layer = "default"}};
        for (uint32_t k = 0; k < 4; k++) {
            rw_hit hit;
            assert_ok(
                rw_world_cast_rays(world, &(rw_ray_def){{5}, {-1}, 9}, 1, &filters[k], &hit, NULL));
            assert_int_equal(hit.part, k / 2);
            assert_near(hit.distance, k < 2 ? 4 : 4.5, 1e-5);
        }
        assert_ok(rw_world_set_layer_rule(world, "ghost", "default", true, NULL));
        assert_int_equal(count_events(world, 2, RW_SENSOR_ENTER), 1);
        rw_world_destroy(world);
    }
}

TEST(each_part_has_its_own_friction)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = make_world(rw_default_world_def(n));
        set_material(world, "ice", 0.02f, 0);
        rw_body_def floor = slab_at(-1, 1, 5);
        rw_part_def parts[] = {{floor.shape, .position = {-5}},
                               {floor.shape, .position = {5}, .material = "ice"}};
        floor.shape = (rw_shape_def){.kind = RW_COMPOUND, .compound = {parts, 2}};
        add(world, floor);
        for (int k = 0; k < 2; k++) {
            rw_body_def def = cube_at(k ? 2 : -8, 0.2f, 0.2f);
            def.velocity[0] = 4;
            add(world, def);
        }
        uint32_t rope = add_soft(world, rope_between(7, (float)SKIN, 8, (float)SKIN, 2));
        assert_ok(rw_world_apply_impulse(world, rope, &(rw_impulse){.linear = {1}}, NULL));
        step_seconds(world, 0.5);
        assert_near(body_of(world, 2).velocity[0], 4 - 0.5 * 0.5 * GRAVITY, 0.05);
        assert_near(body_of(world, 3).velocity[0], 4 - 0.5 * 0.1 * GRAVITY, 0.02);
        assert_near(nodes_of(world, rope)[0].velocity[0], 1 - 0.5 * 0.1 * GRAVITY, 0.02);
        rw_world_destroy(world);
    }
}

TEST(a_part_on_an_unknown_layer_is_refused)
{
    rw_world *world = empty_space(2);
    rw_body_def def = shrouded_at(0);
    rw_error error;
    assert_int_equal(rw_world_add_body(world, &def, NULL, &error), RW_NOT_FOUND);
    assert_string_equal(error.field, "compound.parts[0].layer");
    rw_world_destroy(world);
}

TEST(bodies_of_a_group_ignore_each_other_until_one_leaves)
{
    EACH_DIMENSION (n, 2) {
        for (int k = 0; k < 2; k++) {
            rw_world *world = world_with_ground(n);
            rw_body_def shelf = slab_at(2, 0.1f, 3), sensor = slab_at(1, 0.1f, 3);
            rw_body_def def = with_kind(ball_at(0, 2.4f, 0.25f), k ? RW_KINEMATIC : RW_DYNAMIC);
            sensor.sensor = true;
            shelf.group = "other";
            def.group = sensor.group = "car";
            shelf.id = add(world, shelf);
            add(world, sensor);
            uint32_t id = add(world, def);
            step_seconds(world, 1.5);
            assert_near(body_of(world, id).position[1], 2.35, 0.01);
            shelf.group = "car";
            rewrite(world, shelf);
            assert_int_equal(count_events(world, 90, RW_SENSOR_ENTER), 0);
            assert_near(body_of(world, id).position[1], 0.25, 0.01);
            shelf.position[1] = 0;
            rewrite(world, shelf);
            step_seconds(world, 1);
            shelf.group = "";
            rewrite(world, shelf);
            step_seconds(world, 1);
            assert_near(body_of(world, id).position[1], 0.35, 0.01);
            rw_world_destroy(world);
        }
    }
}

RUN_TESTS(cmocka_unit_test(a_ghost_part_makes_no_pair_until_its_rule_changes),
          cmocka_unit_test(characters_soft_bodies_and_fast_bodies_pass_a_ghost_part),
          cmocka_unit_test(a_struck_body_is_swept_by_the_parts_that_collide),
          cmocka_unit_test(sensors_and_queries_go_by_the_layers_of_parts),
          cmocka_unit_test(each_part_has_its_own_friction),
          cmocka_unit_test(a_part_on_an_unknown_layer_is_refused),
          cmocka_unit_test(bodies_of_a_group_ignore_each_other_until_one_leaves))
