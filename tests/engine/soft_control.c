/// Holding, pushing, changing and tearing soft bodies; their sleep, events and determinism.
#include "support/softs.h"

#include <stdlib.h>

static uint32_t resting_jelly(rw_world *world, float x)
{
    rw_soft_def def = lattice_at(RW_BLOCK, 0.52f, 0.5f, 3);
    def.position[0] = x;
    return add_soft(world, def);
}

static void change_settings(rw_world *world, uint32_t id, rw_soft_settings settings)
{
    change_soft(world, id, (rw_soft_change){.settings = &settings});
}

/// A rope of two links, pinned at the origin, from which a cube of 2 kg hangs by its top.
static uint32_t hang_cube(rw_world *world, uint32_t *cube)
{
    rw_body_def box = cube_at(0, -1.25f, 0.25f);
    box.mass = 2;
    *cube = add(world, box);
    rw_soft_def rope = rope_between(0, 0, 0, -1, 3);
    rope.mass = 3;
    rope.settings.drag = 5;
    rope.pinned = (const uint32_t[]){0};
    rope.pinned_count = 1;
    rope.attachments = &(rw_attachment){.node = 2, .body = *cube};
    rope.attachment_count = 1;
    return add_soft(world, rope);
}

TEST(a_rope_carries_what_is_attached_until_either_goes)
{
    EACH_DIMENSION (n, 2) {
        for (int way = 0; way < 4; way++) {
            rw_world *world = make_world(rw_default_world_def(n));
            uint32_t cube, rope = hang_cube(world, &cube);
            step_until_asleep(world, 20);
            double stretch = (4 + 3) * GRAVITY / 1000;
            assert_measured("stretch of a rope under an attached body",
                            -1.25 - body_of(world, cube).position[1], stretch, 0.05 * stretch);
            if (way == 0)
                assert_ok(rw_world_remove_body(world, cube, NULL));
            else if (way == 1)
                assert_ok(rw_world_remove_body(world, rope, NULL));
            else if (way == 2)
                change_soft(world, rope,
                            (rw_soft_change){.detach = &(uint32_t){2}, .detach_count = 1});
            else
                assert_ok(rw_world_apply_impulse(world, cube, &(rw_impulse){.linear = {4}}, NULL));
            step_seconds(world, way == 0 ? 3 : 0.4);
            if (way == 0)
                assert_near(survey(world, rope).low[1], -1 - 3 * GRAVITY / 1000, 2e-3);
            else if (way < 3)
                assert_below(body_of(world, cube).position[1], -2);
            else
                assert_above(survey(world, rope).high[0], 0.1);
            rw_world_destroy(world);
        }
    }
}

TEST(an_attached_node_goes_round_with_a_kinematic_body)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = make_world(rw_default_world_def(n));
        rw_body_def wheel = ball_at(0, 0, 0.5f);
        wheel.kind = RW_KINEMATIC;
        wheel.spin[0] = (float)M_PI / 2;
        rw_attachment held = {0, add(world, wheel), true, {2}};
        uint32_t rope = add_soft(world, rope_between(1.5f, 0, 1.5f, -0.5f, 4));
        change_soft(world, rope, (rw_soft_change){.attach = &held, .attach_count = 1});
        step_seconds(world, 1);
        assert_below(distance_between(nodes_of(world, rope)->position, (float[8]){0, 2}), 5e-3);
        rw_world_destroy(world);
    }
}

TEST(an_impulse_gives_its_momentum_to_the_body_or_to_the_nodes_at_a_point)
{
    DIMENSIONS (n, 2, 5) {
        rw_world *world = empty_space(n);
        uint32_t id = add_soft(world, lattice_at(RW_BLOCK, 0, 0.5f, 3));
        rw_impulse whole = {.linear = {2, 1}, .angular = {0.3f, 0.2f, -0.1f}};
        assert_ok(rw_world_apply_impulse(world, id, &whole, NULL));
        rw_totals totals = rw_world_totals(world);
        assert_near(totals.momentum[0], 2, 1e-4);
        for (uint32_t p = 0; p < rw_plane_count(n); p++)
            assert_near(totals.angular_momentum[p], whole.angular[p], 1e-4);

        id = add_soft(world, rope_between(0, 5, 4, 5, 5));
        rw_impulse poke = {.linear = {0, 1}, .at_point = true, .point = {4, 5}};
        assert_ok(rw_world_apply_impulse(world, id, &poke, NULL));
        assert_near(rw_world_totals(world).momentum[1], 2, 1e-4);
        assert_near(nodes_of(world, id)[4].velocity[1], 5, 0.05);
        assert_near(nodes_of(world, id)[0].velocity[1], 0, 0);
        rw_world_destroy(world);
    }
}

TEST(a_muscle_follows_its_stiffness_and_rest_lengths)
{
    const rw_soft_node nodes[] = {{.mass = 1, .pinned = true}, {.position = {0, -1}, .mass = 1}};
    for (int way = 0; way < 4; way++) {
        rw_world *world = make_world(rw_default_world_def(3));
        rw_soft_def def = rw_default_soft_def();
        def.model = way % 2;
        def.nodes = nodes;
        def.node_count = 2;
        def.links = &(rw_soft_link){0, 1, RW_AS_PLACED, 1};
        def.link_count = way / 2;
        def.settings.drag = 5;
        uint32_t id = add_soft(world, def);
        step_until_asleep(world, 10);
        def.settings.stiffness = 200;
        def.settings.rest_scale = 0.8f;
        rw_link_change shorter = {1, 0, .has_rest_length = true, .rest_length = 0.5f};
        change_soft(world, id, (rw_soft_change){&def.settings, .links = &shorter, .link_count = 1});
        step_until_asleep(world, 10);
        assert_near(survey(world, id).low[1], -0.4 - GRAVITY / 200, 1e-3);
        rw_world_destroy(world);
    }
}

TEST(a_rest_scale_changes_the_volume_too)
{
    DIMENSIONS (n, 2, 4) {
        rw_world *world = world_with_ground(n);
        uint32_t id = resting_jelly(world, 0);
        rw_soft_settings settings = soft_of(world, id).settings;
        settings.rest_scale = 0.9f;
        change_settings(world, id, settings);
        step_until_asleep(world, 10);
        assert_near(survey(world, id).volume, pow(0.9, n), 0.01);
        rw_world_destroy(world);
    }
}

TEST(a_link_tears_only_past_its_strain)
{
    const rw_soft_node nodes[] = {{.mass = 1, .pinned = true}, {.position = {0, -1}, .mass = 1}};
    for (int way = 0; way < 4; way++) {
        rw_world *world = make_world(rw_default_world_def(2));
        rw_soft_def def = rw_default_soft_def();
        def.nodes = nodes;
        def.node_count = 2;
        def.links = &(rw_soft_link){0, 1, RW_AS_PLACED, 1};
        def.link_count = way / 2;
        def.settings.stiffness = 100;
        def.settings.damping = 1;
        def.settings.tear_strain = way % 2 ? 0.09f : 0.11f;
        uint32_t id = add_soft(world, def);
        size_t tears = 0;
        for (int tick = 0; tick < 120; tick++) {
            rw_world_step(world);
            tears += rw_world_tears(world).count;
        }
        assert_int_equal(tears, way % 2);
        assert_int_equal(survey(world, id).low[1] < -2, way % 2);
        rw_world_destroy(world);
    }
}

TEST(a_heavy_ball_tears_a_hole_in_a_cloth)
{
    DIMENSIONS (n, 2, 4) {
        rw_world *world = make_world(rw_default_world_def(n));
        rw_soft_def def = lattice_at(RW_CLOTH, 0, 1, 8);
        def.settings.tear_strain = 0.3f;
        uint32_t cloth = add_soft(world, def);
        pin_rim(world, cloth, 1);
        size_t faces = soft_of(world, cloth).face_count;
        rw_body_def ball = ball_at(0, 1, 0.3f);
        ball.mass = 500;
        uint32_t id = add(world, ball);
        step_seconds(world, 2);
        assert_below(body_of(world, id).position[1], -4);
        assert_between(soft_of(world, cloth).face_count, 0, faces - 1.0);
        rw_world_destroy(world);
    }
}

static void take_support_away(rw_world *world, uint32_t jelly, int way)
{
    rw_body_def floor = body_of(world, 1);
    floor.position[1] -= 10;
    if (way == 0)
        assert_ok(rw_world_remove_body(world, 1, NULL));
    else if (way == 1)
        rewrite(world, floor);
    else if (way < 4)
        assert_ok(rw_world_set_body_layer(world, way == 2 ? 1 : jelly, "ghost", NULL));
    else if (way == 4)
        assert_ok(rw_world_set_layer_rule(world, "", "", false, NULL));
    else if (way == 5)
        assert_ok(rw_world_remove_body(world, jelly, NULL));
    else
        assert_ok(rw_world_set_gravity(world, (float[8]){0, 10}, NULL));
}

TEST(whatever_changes_a_sleeping_stack_wakes_it)
{
    for (int way = 0; way < 14; way++) {
        describe_case("way %d", way);
        rw_world *world = world_with_ground(2 + way % 2);
        assert_ok(rw_world_add_layer(world, "ghost", NULL));
        assert_ok(rw_world_set_layer_rule(world, "ghost", "", false, NULL));
        uint32_t lower = resting_jelly(world, 0), box = add(world, cube_at(0, 1.35f, 0.3f));
        uint32_t upper = add_soft(world, lattice_at(RW_BLOCK, 1.87f, 0.2f, 3));
        step_until_asleep(world, 20);
        double height = survey(world, upper).centre[1];
        step_seconds(world, 1);
        assert_near(survey(world, upper).centre[1], height, 0);
        take_support_away(world, lower, way / 2);
        step_seconds(world, 0.3);
        assert_above(fabs(body_of(world, box).position[1] - 1.34), 0.3);
        assert_above(fabs(survey(world, upper).centre[1] - height), 0.3);
        rw_world_destroy(world);
    }
}

TEST(a_sleeping_jelly_wakes_when_it_is_hit_and_not_when_it_is_passed)
{
    DIMENSIONS (n, 2, 4) {
        rw_world *world = world_with_ground(n);
        uint32_t jelly = resting_jelly(world, 0);
        step_until_asleep(world, 10);
        add(world, ball_at(1.5f, 2, 0.3f));
        resting_jelly(world, -1.3f);
        step_seconds(world, 0.4);
        assert_true(soft_of(world, jelly).asleep);
        uint32_t ball = add(world, ball_at(0, 2, 0.3f));
        step_seconds(world, 0.5);
        assert_false(soft_of(world, jelly).asleep);
        assert_above(body_of(world, ball).position[1], 1.2);
        rw_world_destroy(world);
    }
}

TEST(every_touch_and_every_visit_to_a_sensor_begins_and_ends)
{
    DIMENSIONS (n, 2, 4) {
        rw_world *world = world_with_ground(n);
        rw_body_def gate = slab_at(2, 0.1f, 3);
        gate.sensor = true;
        add(world, gate);
        uint32_t lower = resting_jelly(world, 0);
        uint32_t upper = add_soft(world, lattice_at(RW_BLOCK, 2.5f, 0.3f, 3));
        int counts[RW_SENSOR_LEAVE + 1] = {0};
        for (int tick = 0; tick < 300; tick++) {
            if (tick == 280 || tick == 290)
                assert_ok(rw_world_remove_body(world, tick == 280 ? upper : lower, NULL));
            rw_world_step(world);
            for (size_t i = 0; i < rw_world_events(world).count; i++)
                counts[rw_world_events(world).items[i].kind]++;
        }
        assert_above(counts[RW_CONTACT_BEGIN], 2);
        assert_int_equal(counts[RW_CONTACT_BEGIN], counts[RW_CONTACT_END]);
        assert_above(counts[RW_CONTACT_HIT], 1);
        assert_above(counts[RW_SENSOR_ENTER], 1);
        assert_int_equal(counts[RW_SENSOR_ENTER], counts[RW_SENSOR_LEAVE]);
        rw_world_destroy(world);
    }
}

TEST(a_soft_body_that_leaves_the_bounds_is_removed)
{
    rw_world_def def = rw_default_world_def(3);
    def.bounds_min[1] = -1;
    rw_world *world = make_world(def);
    uint32_t id = resting_jelly(world, 0);
    for (int tick = 0; tick < 60 && rw_world_counts(world).soft_bodies > 0; tick++)
        rw_world_step(world);
    assert_int_equal(rw_world_events(world).escaped_count, 1);
    assert_int_equal(rw_world_events(world).escaped[0], id);
    rw_world_destroy(world);
}

/// Every kind of soft body falls in a heap with some rigid ones. `churn` shuffles their storage.
static rw_world *make_heap(rw_world_def settings, bool churn)
{
    rw_world *world = make_world(settings);
    uint32_t n = settings.dimension;
    add(world, slab_at(-1, 1, 30));
    for (uint32_t i = 0; churn && i < 5; i++) {
        resting_jelly(world, 0);
        add(world, ball_at(0, 1, 1));
    }
    for (uint32_t id = 2; churn && id < 12; id++)
        assert_ok(rw_world_remove_body(world, id, NULL));
    seed_random(n);
    for (uint32_t i = 0; i < (n < 5 ? 6 : 4); i++) {
        rw_soft_def def = lattice_at(RW_ROPE + i % 4, 0.5f + 0.8f * (float)i, 0.3f, n < 5 ? 3 : 2);
        def.generator.kind = n >= 5 && i == 3 ? RW_BLOCK : def.generator.kind;
        def.generator.to[0] = 1;
        def.id = 20 + 2 * i;
        def.model = i % 3 == 2;
        def.position[0] = i == 5 ? 5 : random_between(-0.2f, 0.2f);
        def.settings.self_collision = i == 1;
        def.settings.tear_strain = i == 1 ? 0.02f : 0;
        add_soft(world, def);
        add(world, random_body(n, 2 + (float)i, 0.5f));
    }
    return world;
}

static uint64_t hash_of_heap(rw_world_def settings, bool churn)
{
    rw_world *world = make_heap(settings, churn);
    step_ticks(world, settings.dimension < 5 ? 90 : 30);
    uint64_t hash = rw_world_hash(world);
    rw_world_destroy(world);
    return hash;
}

LONG_TEST(the_width_the_threads_and_the_storage_order_change_no_bit)
{
    EACH_DIMENSION (n, 2) {
        rw_world_def def = rw_default_world_def(n);
        uint64_t hash = hash_of_heap(def, false);
        def.portable = true;
        def.threads = 3;
        assert_int_equal(hash_of_heap(def, true), hash);
    }
}

TEST(the_hash_sees_every_change)
{
    rw_world *world = empty_space(3);
    rw_attachment held = {.body = add(world, ball_at(9, 0, 1))};
    uint32_t id = resting_jelly(world, 0);
    rw_soft_settings settings = soft_of(world, id).settings;
    settings.drag = 1;
    const rw_soft_change changes[] = {
        {.settings = &settings},
        {.nodes = &(rw_node_change){3, .has_velocity = true, .velocity = {1}}, .node_count = 1},
        {.nodes = &(rw_node_change){4, .has_pinned = true, .pinned = true}, .node_count = 1},
        {.links = &(rw_link_change){0, 1, .has_strength = true}, .link_count = 1},
        {.attach = &held, .attach_count = 1},
    };
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        uint64_t before = rw_world_hash(world);
        change_soft(world, id, changes[i]);
        assert_int_not_equal(rw_world_hash(world), before);
    }
    rw_world_destroy(world);
}

static rw_world *restored_copy(const rw_world *world)
{
    rw_world *copy = make_world(*rw_world_settings(world));
    rw_material material = rw_world_material(world, 0);
    assert_ok(rw_world_set_material(copy, &material, NULL));
    for (uint32_t id = 1; id < 40; id++) {
        rw_body_def rigid;
        rw_soft_def soft;
        if (rw_world_read_body(world, id, &rigid, NULL) == RW_OK)
            add(copy, rigid);
        if (rw_world_read_soft_body(world, id, &soft, NULL) == RW_OK) {
            soft.nodes = nodes_of(world, id);
            add_soft(copy, soft);
        }
    }
    size_t size;
    void *progress = rw_world_save_progress(world, &size);
    assert_ok(rw_world_load_progress(copy, progress, size, NULL));
    free(progress);
    return copy;
}

LONG_TEST(a_restored_world_has_the_same_future)
{
    DIMENSIONS (n, 2, 4) {
        rw_world *world = make_heap(rw_default_world_def(n), false);
        resting_jelly(world, -5); // which falls asleep
        for (int round = 0; round < 3; round++) {
            rw_world *copy = restored_copy(world);
            for (int tick = 0; tick < 40; tick++) {
                assert_int_equal(rw_world_hash(copy), rw_world_hash(world));
                rw_world_step(world);
                rw_world_step(copy);
            }
            rw_world_destroy(copy);
        }
        rw_world_destroy(world);
    }
}

TEST(a_world_that_is_restored_during_a_rest_ends_it_alike)
{
    for (int drifts = 0; drifts < 2; drifts++) {
        rw_world *world = world_with_ground(3);
        set_material(world, "default", 0, 0);
        rw_soft_def def = lattice_at(RW_BLOCK, 0.5f + SKIN, 0.5f, 3);
        def.velocity[0] = drifts ? 0.002f : 0;
        uint32_t id = add_soft(world, def);
        step_ticks(world, 20);
        rw_world *copy = restored_copy(world);
        for (int tick = 0; tick < 60; tick++) {
            assert_int_equal(rw_world_hash(copy), rw_world_hash(world));
            rw_world_step(world);
            rw_world_step(copy);
        }
        assert_int_equal(soft_of(copy, id).asleep, !drifts);
        rw_world_destroy(copy);
        rw_world_destroy(world);
    }
}

RUN_TESTS(cmocka_unit_test(a_rope_carries_what_is_attached_until_either_goes),
          cmocka_unit_test(an_attached_node_goes_round_with_a_kinematic_body),
          cmocka_unit_test(an_impulse_gives_its_momentum_to_the_body_or_to_the_nodes_at_a_point),
          cmocka_unit_test(a_muscle_follows_its_stiffness_and_rest_lengths),
          cmocka_unit_test(a_rest_scale_changes_the_volume_too),
          cmocka_unit_test(a_link_tears_only_past_its_strain),
          cmocka_unit_test(a_heavy_ball_tears_a_hole_in_a_cloth),
          cmocka_unit_test(whatever_changes_a_sleeping_stack_wakes_it),
          cmocka_unit_test(a_sleeping_jelly_wakes_when_it_is_hit_and_not_when_it_is_passed),
          cmocka_unit_test(every_touch_and_every_visit_to_a_sensor_begins_and_ends),
          cmocka_unit_test(a_soft_body_that_leaves_the_bounds_is_removed),
          cmocka_unit_test(the_width_the_threads_and_the_storage_order_change_no_bit),
          cmocka_unit_test(the_hash_sees_every_change),
          cmocka_unit_test(a_restored_world_has_the_same_future),
          cmocka_unit_test(a_world_that_is_restored_during_a_rest_ends_it_alike))
