#include "support/worlds.h"

static rw_hit cast_ray(rw_world *world, rw_ray_def ray, const rw_filter *filter)
{
    rw_hit hit;
    assert_ok(rw_world_cast_rays(world, &ray, 1, filter, &hit, NULL));
    return hit;
}

static rw_hit look_down(rw_world *world, float x, const rw_filter *filter)
{
    return cast_ray(world, (rw_ray_def){{x, 10}, {0, -2}, 100}, filter);
}

TEST(a_ray_is_right_before_the_first_tick_and_straight_after_a_change)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = world_with_ground(n);
        uint32_t id = add(world, ball_at(0, 3, 1));
        rw_hit hit = look_down(world, 0.6f, NULL);
        assert_int_equal(hit.body, id);
        assert_near(hit.distance, 6.2, 1e-5);
        assert_near(hit.normal[0], 0.6, 1e-5);
        assert_near(hit.point[1], 3.8, 1e-5);
        step_seconds(world, 3); // it falls asleep
        assert_near(look_down(world, 0, NULL).distance, 8, 0.002);
        rw_body_def moved = cube_at(50, 1, 1);
        moved.id = id;
        rewrite(world, moved);
        assert_int_equal(look_down(world, 0, NULL).body, 1);
        assert_near(look_down(world, 50.9f, NULL).distance, 8, 1e-5);
        assert_ok(rw_world_remove_body(world, id, NULL));
        assert_near(look_down(world, 50, NULL).distance, 10, 1e-5);
        assert_int_equal(cast_ray(world, (rw_ray_def){{0, 10}, {0, -1}, 9.9f}, NULL).body, 0);
        rw_world_destroy(world);
    }
}

TEST(a_filter_chooses_what_is_seen)
{
    rw_world *world = world_with_ground(built_up_to(4));
    assert_ok(rw_world_add_layer(world, "orb", NULL));
    assert_ok(rw_world_set_layer_rule(world, "orb", "orb", false, NULL));
    rw_body_def sensor = cube_at(0, 8, 0.5f), orb = ball_at(0, 5, 0.5f);
    sensor.sensor = true;
    orb.layer = "orb";
    uint32_t ids[] = {add(world, sensor), add(world, orb), add(world, cube_at(0, 2, 0.5f))};
    const char *only[] = {"default", "ghost"};
    assert_int_equal(look_down(world, 0, &(rw_filter){.sensors = true}).body, ids[0]);
    assert_int_equal(look_down(world, 0, NULL).body, ids[1]);
    assert_int_equal(look_down(world, 0, &(rw_filter){.as_layer = "orb"}).body, ids[2]);
    rw_filter filter = {.layers = only, .layer_count = 1, .ignored_body = ids[2]};
    assert_int_equal(look_down(world, 0, &filter).body, 1);

    rw_ray_def ray = {.max_distance = 1};
    rw_hit hit;
    rw_error error;
    assert_int_equal(rw_world_cast_rays(world, &ray, 1, NULL, &hit, &error), RW_INVALID);
    assert_string_equal(error.reason, "must be a direction, but is zero");
    filter.layer_count = 2;
    assert_int_equal(rw_world_cast_rays(world, &ray, 1, &filter, &hit, &error), RW_NOT_FOUND);
    rw_world_destroy(world);
}

enum {
    BALLS = 200
};

/// Checks a cast of a ball, or for radius 0 a ray, and its overlaps, against every ball in turn.
static void check_against_every_ball(rw_world *world, uint32_t n, float radius, int *hits)
{
    rw_part_def probe = {.shape = ball_at(0, 0, radius).shape};
    rw_ray_def ray = {.max_distance = 100};
    fill_random(ray.origin, n, 8.0f / (float)n);
    fill_random(ray.direction, n, 1);
    uint32_t first = 0, overlaps[BALLS], ids[BALLS], overlap_count = 0, count;
    double nearest = INFINITY, length = length_of(ray.direction, n);
    for (uint32_t id = 1; id <= BALLS; id++) {
        rw_body_def ball = body_of(world, id);
        double along = 0, square = -pow(ball.shape.ball.radius + radius, 2);
        for (uint32_t i = 0; i < n; i++) {
            probe.position[i] = ray.origin[i];
            along += (ball.position[i] - ray.origin[i]) * ray.direction[i] / length;
            square += pow(ball.position[i] - ray.origin[i], 2);
        }
        double distance = along - sqrt(along * along - square);
        if (square < 0)
            overlaps[overlap_count++] = id;
        if (square < 0 && radius > 0)
            distance = 0;
        if (along > 0 && distance >= 0 && distance < nearest) {
            nearest = distance;
            first = id;
        }
    }
    rw_hit hit = cast_ray(world, ray, NULL);
    if (radius > 0) {
        assert_ok(rw_world_cast_shape(world, &probe, ray.direction, 100, NULL, &hit, NULL));
        assert_ok(rw_world_overlap(world, &probe, NULL, ids, BALLS, &count, NULL));
        assert_int_equal(count, overlap_count);
        assert_memory_equal(ids, overlaps, count * sizeof *ids);
    }
    assert_int_equal(hit.body, first);
    assert_near(hit.distance, first ? nearest : 0, 1e-3);
    *hits += first != 0;
}

static rw_world *drifting_balls(uint32_t n)
{
    seed_random(n);
    rw_world *world = empty_space(n);
    for (int k = 0; k < BALLS; k++) {
        rw_body_def ball = ball_at(0, 0, random_between(0.1f, 0.4f));
        fill_random(ball.position, n, 12.0f / (float)n);
        ball.kind = k % 4 ? RW_DYNAMIC : RW_STATIC;
        fill_random(ball.velocity, n, k % 4 ? 1 : 0);
        add(world, ball);
    }
    return world;
}

TEST(casts_and_overlaps_agree_with_a_look_at_every_body_and_change_nothing)
{
    EACH_DIMENSION (n, 2) {
        rw_world *unasked = drifting_balls(n), *world = drifting_balls(n);
        int hits = 0;
        for (int tick = 0; tick < 30; tick++) {
            for (int k = 0; k < 6; k++)
                check_against_every_ball(world, n, 0.3f * (float)(k % 3), &hits);
            rw_world_step(world);
            rw_world_step(unasked);
        }
        assert_above(hits, 20);
        assert_int_equal(rw_world_hash(world), rw_world_hash(unasked));
        rw_world_destroy(world);
        rw_world_destroy(unasked);
    }
}

TEST(no_ray_slips_between_the_simplices_of_a_mesh)
{
    static const float heights[3 * 3 * 3 * 3 * 3] = {0};
    EACH_DIMENSION (n, 2) {
        rw_world *world = empty_space(n);
        rw_body_def field = slab_at(0, 1, 1);
        field.shape = (rw_shape_def){
            RW_HEIGHT_FIELD,
            .height_field = {heights, {3, 3, 3, 3, 3}, {0.7f, 0.7f, 0.7f, 0.7f, 0.7f}}};
        add(world, field);
        seed_random(n);
        for (int k = 0; k < 50; k++) { // aimed at the diagonal, which all simplices of a cell share
            rw_ray_def ray = {.max_distance = 10};
            float target = k % 5 ? random_between(-0.6f, 0.6f) : 0;
            fill_random(ray.direction, n, 1);
            ray.direction[1] = k % 2 ? 1 : -1;
            for (uint32_t i = 0; i < n; i++)
                ray.origin[i] = (i == 1 ? 0 : target) - ray.direction[i];
            rw_hit hit = cast_ray(world, ray, NULL);
            assert_near(hit.distance, length_of(ray.direction, n), 1e-5);
            assert_near(hit.normal[1], -ray.direction[1], 1e-6);
        }
        rw_world_destroy(world);
    }
}

RUN_TESTS(cmocka_unit_test(a_ray_is_right_before_the_first_tick_and_straight_after_a_change),
          cmocka_unit_test(a_filter_chooses_what_is_seen),
          cmocka_unit_test(casts_and_overlaps_agree_with_a_look_at_every_body_and_change_nothing),
          cmocka_unit_test(no_ray_slips_between_the_simplices_of_a_mesh))
