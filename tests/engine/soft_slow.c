/// Soft bodies that are slow: they stay awake, bounce and report their hits as fast ones do.
#include "support/softs.h"

static rw_world *world_under(uint32_t n, float sideways, float down)
{
    rw_world_def def = rw_default_world_def(n);
    def.gravity[0] = sideways;
    def.gravity[1] = -down;
    return make_world(def);
}

static rw_soft_def lone_node(const rw_soft_node *node)
{
    rw_soft_def def = rw_default_soft_def();
    def.nodes = node;
    def.node_count = 1;
    return def;
}

TEST(a_body_that_drifts_stays_awake)
{
    DIMENSIONS (n, 2, 4) {
        for (int way = 0; way < 7; way++) {
            describe_case("%uD, way %d", n, way);
            bool on_ice = way % 3 == 1, wobbles = way % 3 == 2;
            rw_world *world = on_ice ? world_with_ground(n) : world_under(n, 0, 0);
            set_material(world, "default", 0, 0);
            rw_soft_def def = lattice_at(RW_BLOCK, 0.5f + SKIN, 0.5f, 3);
            def.velocity[0] = way < 3 ? 0.005f : way < 6 ? 0.002f : 0.0005f;
            def.settings.rest_scale = wobbles ? 1.01f : 1;
            uint32_t id = add_soft(world, def);
            step_seconds(world, 10);
            assert_measured("way of a drifting jelly, over v t",
                            survey(world, id).centre[0] / (10 * def.velocity[0]), 1, 0.05);
            rw_world_destroy(world);
        }
    }
}

TEST(a_body_that_gathers_speed_or_turns_slowly_stays_awake)
{
    DIMENSIONS (n, 2, 4) {
        rw_world *world = world_under(n, 0.002f, 0);
        uint32_t id = add_soft(world, lattice_at(RW_BLOCK, 0, 0.5f, 3));
        step_seconds(world, 10);
        assert_near(survey(world, id).centre[0], 0.1, 0.002);
        rw_world_destroy(world);

        world = world_under(n, 0, 0);
        id = add_soft(world, rope_between(-0.5f, 0, 0.5f, 0, 2));
        rw_soft_node *nodes = nodes_of(world, id);
        nodes[0].velocity[1] = -0.004f;
        nodes[1].velocity[1] = 0.004f;
        place_nodes(world, id, nodes);
        step_seconds(world, 10);
        assert_near(survey(world, id).high[1], 0.5 * sin(0.08), 0.001);
        rw_world_destroy(world);
    }
}

TEST(a_long_pendulum_does_not_fall_asleep_where_it_turns)
{
    for (int centimetres = 1; centimetres <= 8; centimetres *= 2) {
        describe_case("%d cm", centimetres);
        float swing = 0.01f * (float)centimetres;
        rw_world *world = make_world(rw_default_world_def(3));
        rw_soft_def def = rope_between(0, 10, swing, 0, 2);
        def.settings.stiffness = 1e5f;
        def.pinned = (const uint32_t[]){0};
        def.pinned_count = 1;
        uint32_t id = add_soft(world, def);
        step_seconds(world, 3 * M_PI * sqrt(10 / GRAVITY));
        assert_near(nodes_of(world, id)[1].position[0], -swing, 0.05 * swing);
        rw_world_destroy(world);
    }
}

TEST(a_body_at_rest_sleeps_after_half_a_second)
{
    DIMENSIONS (n, 2, 4) {
        rw_world *world = world_with_ground(n);
        add_soft(world, lattice_at(RW_CLOTH, SKIN, 1, 4));
        rw_soft_def jelly = lattice_at(RW_BLOCK, 0.5f + SKIN, 0.5f, 3);
        jelly.position[0] = 3;
        add_soft(world, jelly);
        step_until_asleep(world, 0.7);
        rw_world_destroy(world);
    }
}

/// Steps, and returns the sum of the hits' impulses and the greatest of their speeds.
static rw_event sum_hits(rw_world *world, int ticks)
{
    rw_event sum = {0};
    for (int tick = 0; tick < ticks; tick++) {
        rw_world_step(world);
        rw_events events = rw_world_events(world);
        for (const rw_event *event = events.items; event < events.items + events.count; event++) {
            if (event->kind == RW_CONTACT_HIT) {
                sum.impulse += event->impulse;
                sum.speed = fmaxf(sum.speed, event->speed);
            }
        }
    }
    return sum;
}

TEST(a_node_bounces_at_any_speed_and_its_hit_has_the_impulse)
{
    const float speeds[] = {0.05f, 0.4f, 10};
    DIMENSIONS (n, 2, 4) {
        for (int way = 0; way < 9; way++) {
            describe_case("%uD, way %d", n, way);
            float speed = speeds[way % 3];
            rw_world *world = empty_space(n);
            set_material(world, "default", 0, 0.8f);
            // It meets a wall, a rigid ball of its own mass, or a node of that mass.
            rw_body_def ball = ball_at(0, -0.1f, 0.1f);
            ball.mass = 2;
            if (way < 6)
                add(world, way < 3 ? slab_at(-1, 1, 1) : ball);
            else
                add_soft(world, lone_node(&(rw_soft_node){.position = {0, -SKIN}, .mass = 2}));
            uint32_t id =
                add_soft(world, lone_node(&(rw_soft_node){.position = {0, SKIN + 0.51f * speed},
                                                          .velocity = {0, -speed},
                                                          .mass = 2}));
            rw_event hits = sum_hits(world, 40);
            double change = 1.8 * speed * (way < 3 ? 1 : 0.5);
            assert_near(nodes_of(world, id)->velocity[1], change - speed, 0.01 * speed);
            assert_measured("impulse of a soft body's hit, over the change of momentum",
                            hits.impulse / (2 * change), 1, 0.01);
            assert_near(hits.speed, speed, 0.01 * speed);
            rw_world_destroy(world);
        }
    }
}

TEST(a_cloth_that_lands_flat_reports_its_momentum_and_then_nothing)
{
    DIMENSIONS (n, 2, 4) {
        rw_world *world = sleepless_world_with_ground(n);
        add_soft(world, lattice_at(RW_CLOTH, SKIN + 0.03f, 1, 4));
        double speed = sqrt(2 * GRAVITY * 0.03);
        rw_event hits = sum_hits(world, 10);
        assert_between(hits.impulse, 0.97 * speed, 1.03 * speed + GRAVITY / TICKS_A_SECOND);
        assert_near(hits.speed, speed, 0.05);
        rw_soft_def jelly = lattice_at(RW_BLOCK, 0.5f + 3 * SKIN, 0.5f, 3);
        jelly.velocity[0] = 1;
        add_soft(world, jelly);
        step_seconds(world, 2);
        assert_int_equal(count_events(world, 120, RW_CONTACT_HIT), 0);
        rw_world_destroy(world);
    }
}

TEST(bounces_end_under_gravity)
{
    DIMENSIONS (n, 2, 4) {
        for (int way = 0; way < 2; way++) {
            rw_world *world = world_with_ground(n);
            set_material(world, "default", 0.5f, 0.8f);
            add_soft(world, way ? lattice_at(RW_BLOCK, 1, 0.5f, 3)
                                : lone_node(&(rw_soft_node){.position = {0, 0.5f}, .mass = 1}));
            // All the bounces of a point take t (1 + e) / (1 - e), after a fall of t.
            step_until_asleep(world, 9 * sqrt(2 * 0.5 / GRAVITY) + 0.6);
            rw_world_destroy(world);
        }
    }
}

RUN_TESTS(cmocka_unit_test(a_body_that_drifts_stays_awake),
          cmocka_unit_test(a_body_that_gathers_speed_or_turns_slowly_stays_awake),
          cmocka_unit_test(a_long_pendulum_does_not_fall_asleep_where_it_turns),
          cmocka_unit_test(a_body_at_rest_sleeps_after_half_a_second),
          cmocka_unit_test(a_node_bounces_at_any_speed_and_its_hit_has_the_impulse),
          cmocka_unit_test(a_cloth_that_lands_flat_reports_its_momentum_and_then_nothing),
          cmocka_unit_test(bounces_end_under_gravity))
