#include "support.h"

#include <math.h>

#include "proto/json.h"
#include "sim/convert/state.h"
#include "sim/scene.h"
#include "stream/recorded_motion.h"

/// A box that tumbles, a ball that leaves the bounds, a joint that breaks, a disabled ball between
/// two steps of the grid, and a rope that tears.
static const char scene_text[] =
    "{\"dimension\": 2, \"bounds\": {\"max\": [20, 20]}, \"bodies\": ["
    "{\"kind\": \"STATIC\", \"halfSpace\": {}},"
    "{\"box\": {\"halfExtents\": [0.5]}, \"position\": [0, 1], \"spin\": [3]},"
    "{\"ball\": {\"radius\": 0.5}, \"position\": [19, 3], \"velocity\": [5]},"
    "{\"ball\": {\"radius\": 0.5}, \"position\": [-5, 3], \"mass\": 9},"
    "{\"ball\": {\"radius\": 0.5}, \"position\": [-9.0001, 3], \"disabled\": true}],"
    "\"joints\": [{\"body\": 4, \"breakForce\": 1}],"
    "\"softBodies\": [{\"rope\": {\"from\": [5, 3], \"to\": [5, 2], \"count\": 4},"
    "\"pinned\": [0], \"stiffness\": 10, \"tearStrain\": 0.1}]}";

static failure why;

static world load(uint32_t dimension)
{
    arena memory = {0};
    msg_Scene scene;
    world loaded;
    assert_true(
        json_decode(&msg_Scene_schema, span_of(scene_text), &scene, &memory, SIZE_MAX, &why));
    assert_true(world_load(&loaded, &scene, (world_options){.dimension = dimension}, &why));
    arena_free(&memory);
    return loaded;
}

static void assert_close(float_list shown, float_list real, float tolerance)
{
    assert_int_equal(shown.count, real.count);
    for (size_t i = 0; i < real.count; i++)
        assert_true(fabsf(shown.items[i] - real.items[i]) <= tolerance);
}

static size_t count_links(const world *source)
{
    rw_soft_def rope;
    assert_int_equal(rw_world_read_soft_body(source->physics, 6, &rope, NULL), RW_OK);
    return rope.link_count;
}

static void assert_shows(const world *shown, const world *real, converter *c)
{
    msg_Snapshot seen = write_snapshot(c, shown->physics);
    msg_Snapshot wanted = write_snapshot(c, real->physics);
    assert_int_equal(seen.tick, wanted.tick);
    assert_close(seen.positions, wanted.positions, 1.3e-4f);
    assert_close(seen.rotors, wanted.rotors, 1e-3f);
    assert_close(seen.soft_bodies.items[0].positions, wanted.soft_bodies.items[0].positions,
                 1.3e-4f);
    assert_int_equal(count_links(shown), count_links(real));
    assert_int_equal(rw_world_list_joints(shown->physics, 0, 0, NULL),
                     rw_world_list_joints(real->physics, 0, 0, NULL));
}

TEST(a_world_that_is_not_simulated_follows_every_tick_in_every_dimension)
{
    for (uint32_t n = 2; n <= rw_highest_dimension() && n <= 6; n++) {
        world real = load(n), shown = load(n);
        compact_stream encoder = {0}, decoder = {0};
        for (int tick = 0; tick < 90; tick++) {
            arena memory = {0};
            converter c = world_converter(&real, &memory, NULL);
            world_step(&real);
            world_skip_tick(&shown);
            msg_Changes changes = write_tick_changes(&c, real.physics);
            msg_Motion motion;
            if (recorded_motion_capture(&encoder, &real, &changes, &motion, &memory))
                assert_true(recorded_motion_apply(&decoder, &shown, &motion, &why));
            assert_shows(&shown, &real, &c);
            arena_free(&memory);
        }
        assert_int_equal(rw_world_counts(shown.physics).bodies, 4);
        assert_int_equal(rw_world_list_joints(shown.physics, 0, 0, NULL), 0);
        assert_true(count_links(&shown) < 3);
        compact_free(&encoder);
        compact_free(&decoder);
        world_free(&real);
        world_free(&shown);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_world_that_is_not_simulated_follows_every_tick_in_every_dimension),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
