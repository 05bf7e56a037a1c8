#include "support/worlds.h"

/// m, from the middle of a character to the ground that it stands on.
static const float STANDING = 0.905f;

static rw_body_def walker_at(float x, float ground, float speed)
{
    rw_body_def def = ball_at(x, ground + STANDING, 1);
    def.kind = RW_KINEMATIC;
    def.shape = (rw_shape_def){RW_CAPSULE, .capsule = {0.3f, 0.6f}};
    def.character.enabled = true;
    def.character.walk[0] = speed;
    return def;
}

/// A static box that reaches from x = `from` for 20 m, and up to `top`.
static rw_body_def ledge(float from, float top)
{
    rw_body_def def = slab_at(top - 5, 5, 10);
    def.position[0] = from + 10;
    return def;
}

/// A half-space through (x, 0) that rises along x.
static rw_body_def slope(float x, double angle)
{
    rw_body_def def = slab_at(0, 1, 1);
    def.position[0] = x;
    def.shape =
        (rw_shape_def){RW_HALF_SPACE, .half_space = {{(float)-sin(angle), (float)cos(angle)}}};
    return def;
}

/// Lets a character walk in a world, which it then destroys.
static rw_body_def after(rw_world *world, rw_body_def walker, double seconds)
{
    uint32_t id = add(world, walker);
    step_seconds(world, seconds);
    rw_body_def def = body_of(world, id);
    rw_world_destroy(world);
    return def;
}

static rw_world *ground_and(uint32_t n, rw_body_def other)
{
    rw_world *world = world_with_ground(n);
    add(world, other);
    return world;
}

TEST(it_falls_lands_walks_and_jumps)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = world_with_ground(n);
        uint32_t id = add(world, walker_at(0, 2, 1.5f));
        step_seconds(world, 0.5);
        assert_false(body_of(world, id).character.grounded);
        step_seconds(world, 1.5);
        rw_body_def def = body_of(world, id);
        assert_true(def.character.grounded);
        assert_near(def.position[0], 3, 0.001);
        assert_near(def.position[1], STANDING, 0.001);
        def.character.jump = (float)GRAVITY / 2;
        def.character.walk[0] = 0;
        rewrite(world, def);
        step_seconds(world, 0.5);
        assert_near(body_of(world, id).position[1] - STANDING, GRAVITY / 8, 0.01);
        step_seconds(world, 1);
        assert_near(body_of(world, id).position[1], STANDING, 0.001);
        assert_int_equal(rw_world_counts(world).awake_bodies, 0);
        rw_world_destroy(world);
    }
}

TEST(it_slides_along_a_wall)
{
    EACH_DIMENSION (n, 2) {
        rw_body_def walker = walker_at(0, 0, 2);
        for (uint32_t i = 2; i < n; i++)
            walker.character.walk[i] = 1;
        walker = after(ground_and(n, ledge(1, 3)), walker, 2);
        assert_near(walker.position[0], 0.695, 0.002);
        assert_near(walker.position[1], STANDING, 0.001);
        for (uint32_t i = 2; i < n; i++)
            assert_near(walker.position[i], 2, 0.01);
    }
}

TEST(it_climbs_and_descends_stairs_without_leaving_them_and_stops_at_a_higher_step)
{
    EACH_DIMENSION (n, 2) {
        for (int trial = 0; trial < 3; trial++) {
            float speed = trial == 0 ? 0.5f : trial == 1 ? 2 : 5;
            describe_case("%uD at %g m/s", n, speed);
            rw_world *world = world_with_ground(n);
            for (int k = 1; k <= 4; k++)
                add(world, ledge(0.4f * (float)k, 0.28f * (float)k));
            add(world, ledge(3, 1.12f + 0.33f));
            uint32_t id = add(world, walker_at(0, 0, speed));
            for (int way = 0; way < 2; way++) {
                for (int tick = 0; (float)tick < 3.2f / speed * TICKS_A_SECOND; tick++) {
                    rw_world_step(world);
                    assert_true(body_of(world, id).character.grounded);
                }
                rw_body_def def = body_of(world, id);
                assert_near(def.position[0], way ? -0.5 : 2.695, way ? 0.15 : 0.002);
                assert_near(def.position[1], STANDING + (way ? 0 : 1.12), 0.002);
                def.character.walk[0] = -speed;
                rewrite(world, def);
            }
            rw_world_destroy(world);
        }
    }
}

TEST(it_stands_and_walks_on_a_gentle_slope_and_not_on_a_steep_one)
{
    EACH_DIMENSION (n, 2) {
        rw_body_def walker = after(ground_and(n, slope(1, 0.6)), walker_at(0, 0, 2), 2);
        assert_near(walker.position[0], 4, 0.02);
        assert_near(walker.position[1], 3 * tan(0.6) + 0.6 + 0.305 / cos(0.6), 0.02);
        walker = after(ground_and(n, slope(1, 0.6)), walker_at(4, 3, 0), 3);
        assert_near(walker.position[0], 4, 0.001);
        walker = after(ground_and(n, slope(1, 1)), walker_at(0, 0, 2), 2);
        assert_near(walker.position[1], STANDING, 0.002);
        walker = after(ground_and(n, slope(1, 1)), walker_at(1.5f, 2, 0), 5);
        assert_near(walker.position[1], STANDING, 0.002);
    }
}

TEST(it_crosses_a_height_field_at_full_speed)
{
    static float heights[6 * 3 * 3];
    for (int k = 0; k < 6 * 3 * 3; k++)
        heights[k] = k % 6 < 3 ? 0 : 0.5f;
    for (uint32_t n = 2; n <= built_up_to(4); n++) {
        rw_body_def field = slab_at(1, 1, 1);
        field.shape =
            (rw_shape_def){RW_HEIGHT_FIELD, .height_field = {heights, {6, 3, 3}, {2, 2, 2}}};
        rw_body_def walker = after(ground_and(n, field), walker_at(-4, 1, 2), 4);
        assert_near(off_axis(walker.position), 4, 0.02);
        assert_near(walker.position[0], 4, 0.02);
        assert_near(walker.position[1], 1.5 + STANDING, 0.001);
    }
}

TEST(it_rides_a_platform_that_moves_or_turns)
{
    EACH_DIMENSION (n, 2) {
        for (int way = -1; way <= 1; way += 2) {
            rw_body_def lift = slab_at(9.5f, 0.5f, 3);
            lift.kind = RW_KINEMATIC;
            lift.velocity[0] = 2;
            lift.velocity[1] = (float)way * 3;
            rw_body_def rider = after(ground_and(n, lift), walker_at(0, 10, 0), 2);
            assert_near(rider.position[0], 4, 0.001);
            assert_near(rider.position[1], 10 + way * 6 + STANDING, 0.001);
        }
        if (n == 2)
            continue;
        rw_body_def table = slab_at(1, 0.5f, 3);
        table.kind = RW_KINEMATIC;
        table.spin[1] = (float)M_PI / 4;
        rw_body_def rider = after(ground_and(n, table), walker_at(2, 1.5f, 0), 2);
        assert_near(rider.position[0], 0, 0.005);
        assert_near(rider.position[2], 2, 0.005);
    }
}

TEST(it_pushes_a_light_box_and_stops_at_a_heavy_one)
{
    EACH_DIMENSION (n, 2) {
        for (int heavy = 0; heavy < 2; heavy++) {
            rw_body_def box = cube_at(2, 0.5f, 0.5f);
            box.mass = heavy ? 60 : 40;
            rw_body_def walker = after(ground_and(n, box), walker_at(0, 0, 1), 5);
            assert_between(walker.position[0], heavy ? 1.19 : 4.5, heavy ? 1.2 : 5);
            assert_near(walker.position[1], STANDING, 0.001);
        }
    }
}

TEST(a_character_must_be_a_kinematic_capsule)
{
    rw_world *world = empty_space(3);
    rw_body_def defs[] = {walker_at(0, 0, 1), walker_at(0, 0, 1), walker_at(0, 0, NAN)};
    defs[0].kind = RW_DYNAMIC;
    defs[1].shape = cube_at(0, 0, 1).shape;
    const char *fields[] = {"kind", "character", "character.walk[0]"};
    for (int k = 0; k < 3; k++) {
        rw_error error;
        assert_int_equal(rw_world_add_body(world, &defs[k], NULL, &error), RW_INVALID);
        assert_string_equal(error.field, fields[k]);
    }
    assert_ok(rw_world_remove_body(world, add(world, walker_at(0, 0, 1)), NULL));
    assert_near(after(world, walker_at(0, 0, 1), 1).position[0], 1, 1e-4);
}

RUN_TESTS(
    cmocka_unit_test(it_falls_lands_walks_and_jumps), cmocka_unit_test(it_slides_along_a_wall),
    cmocka_unit_test(it_climbs_and_descends_stairs_without_leaving_them_and_stops_at_a_higher_step),
    cmocka_unit_test(it_stands_and_walks_on_a_gentle_slope_and_not_on_a_steep_one),
    cmocka_unit_test(it_crosses_a_height_field_at_full_speed),
    cmocka_unit_test(it_rides_a_platform_that_moves_or_turns),
    cmocka_unit_test(it_pushes_a_light_box_and_stops_at_a_heavy_one),
    cmocka_unit_test(a_character_must_be_a_kinematic_capsule))
