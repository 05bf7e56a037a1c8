#include "support/random_scene.h"

#include <string.h>

TEST(fall_gives_one_begin_and_one_hit_at_its_speed)
{
    EACH_DIMENSION (n, 2) {
        for (int trial = 0; trial < 20; trial++) {
            rw_world *world = world_with_ground(n);
            double height = 1 + 0.13 * trial;
            uint32_t ball = add(world, ball_at(2, height + 0.5, 0.5f));
            int counts[RW_SENSOR_LEAVE + 1] = {0};
            for (int tick = 0; tick < 120; tick++) {
                rw_world_step(world);
                rw_events events = rw_world_events(world);
                for (const rw_event *event = events.items; events.count-- > 0; event++) {
                    counts[event->kind]++;
                    assert_true(event->a == 1 && event->b == ball);
                    assert_near(event->normal[1], 1, 1e-6);
                    assert_near(event->point[0], 2, 1e-5);
                    assert_near(event->point[1], 0, 1e-3);
                    if (event->kind == RW_CONTACT_HIT)
                        assert_near(event->speed, sqrt(2 * GRAVITY * height), 0.25);
                }
            }
            assert_memory_equal(counts, ((int[]){1, 0, 1, 0, 0}), sizeof counts);
            rw_world_destroy(world);
        }
    }
}

TEST(sensor_sees_a_body_pass_at_any_speed_and_leaves_it_alone)
{
    EACH_DIMENSION (n, 2) {
        for (int speed = 2; speed < 1000; speed *= 3) {
            rw_world *world = empty_space(n);
            rw_body_def ball = ball_at(0, -1, 0.1f), sensor = slab_at(0, 0.01f, 2);
            ball.velocity[1] = speed;
            sensor.sensor = true;
            add(world, ball);
            add(world, sensor);
            int seen = 0;
            for (int tick = 0; tick < 60; tick++) {
                rw_world_step(world);
                rw_events events = rw_world_events(world);
                for (size_t i = 0; i < events.count; i++) {
                    assert_int_equal(events.items[i].kind, RW_SENSOR_ENTER + seen++);
                    assert_true(events.items[i].a == 2 && events.items[i].b == 1);
                }
            }
            assert_int_equal(seen, 2);
            assert_near(body_of(world, 1).velocity[1], speed, 0);
            rw_world_destroy(world);
        }
    }
}

enum {
    MAX_ID = 100
};

/// Follows which pairs are open, and returns by how many that has changed.
static int follow(const rw_world *world, bool open[2][MAX_ID][MAX_ID])
{
    int change = 0;
    rw_events events = rw_world_events(world);
    for (size_t i = 0; i < events.count; i++) {
        rw_event event = events.items[i];
        assert_true(event.a < MAX_ID && event.b < MAX_ID);
        bool *is_open = &open[event.kind >= RW_SENSOR_ENTER][event.a][event.b];
        bool opens = event.kind == RW_CONTACT_BEGIN || event.kind == RW_SENSOR_ENTER;
        assert_int_equal(*is_open, !opens);
        if (event.kind != RW_CONTACT_HIT) {
            *is_open = opens;
            change += opens ? 1 : -1;
        }
    }
    return change;
}

TEST(every_begin_gets_its_end)
{
    EACH_DIMENSION (n, 2) {
        static bool open[2][MAX_ID][MAX_ID];
        memset(open, 0, sizeof open);
        rw_world *world = make_random_scene(rw_default_world_def(n), n, 40);
        int count = 0;
        for (int tick = 0; tick < 150; tick++) {
            step_random_scene(world);
            count += follow(world, open);
        }
        assert_above(count, 10);
        for (uint32_t id = 1; id < MAX_ID; id++)
            (void)rw_world_remove_body(world, id, NULL);
        rw_world_step(world);
        assert_int_equal(count + follow(world, open), 0);
        rw_world_destroy(world);
    }
}

RUN_TESTS(cmocka_unit_test(fall_gives_one_begin_and_one_hit_at_its_speed),
          cmocka_unit_test(sensor_sees_a_body_pass_at_any_speed_and_leaves_it_alone),
          cmocka_unit_test(every_begin_gets_its_end))
