#include "support/joints.h"
#include "support/random_scene.h"
#include "support/softs.h"

static rw_world *busy_world(uint32_t n, uint32_t threads)
{
    rw_world_def def = rw_default_world_def(n);
    def.threads = threads;
    rw_world *world = make_random_scene(def, n, 20);
    uint32_t bob = add(world, ball_at(11, 3, 0.3f));
    join(world, PLACED(world, RW_HINGE_JOINT, bob, 0, .anchor = AT(10, 3)));
    add_soft(world, rope_between(-1, 2, 1, 2, 8));
    return world;
}

/// The twin never goes back, and so is the reference.
static void assert_same_future(rw_world *world, rw_world *twin)
{
    for (int tick = 0; tick < 15; tick++) {
        assert_int_equal(rw_world_hash(world), rw_world_hash(twin));
        step_ticks(world, 1);
        step_ticks(twin, 1);
        assert_int_equal(rw_world_events(world).count, rw_world_events(twin).count);
    }
}

TEST(restored_world_goes_on_as_if_nothing_had_happened)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = busy_world(n, 1), *twin = busy_world(n, 1);
        for (int round = 0; round < 3; round++) {
            rw_snapshot *snapshot = rw_world_take_snapshot(world);
            step_ticks(world, 5);
            set_material(world, "new", 0.1f, 0.9f);
            add(world, cube_at(0, 1, 0.7f));
            assert_ok(rw_world_remove_body(world, 1, NULL));
            step_ticks(world, 5);
            rw_world_restore_snapshot(world, snapshot);
            assert_same_future(world, twin);
        }
        rw_world_destroy(world);
        rw_world_destroy(twin);
    }
}

static bool count_down(void *context, bool solving, uint64_t a, uint64_t b)
{
    (void)solving, (void)a, (void)b;
    return --*(_Atomic int *)context > 0;
}

TEST(step_that_is_broken_off_anywhere_can_be_taken_back)
{
    for (uint32_t threads = 1; threads <= 2; threads++) {
        rw_world *world = busy_world(3, threads), *twin = busy_world(3, 1);
        step_ticks(world, 40);
        step_ticks(twin, 40);
        int broken_off = 0;
        for (bool is_whole = false; !is_whole; broken_off += !is_whole) {
            rw_snapshot *snapshot = rw_world_take_snapshot(world);
            _Atomic int pieces = broken_off + 1;
            is_whole = rw_world_step_monitored(world, count_down, &pieces);
            rw_world_restore_snapshot(world, snapshot);
        }
        assert_above(broken_off, 5);
        assert_same_future(world, twin);
        rw_world_destroy(world);
        rw_world_destroy(twin);
    }
}

RUN_TESTS(cmocka_unit_test(restored_world_goes_on_as_if_nothing_had_happened),
          cmocka_unit_test(step_that_is_broken_off_anywhere_can_be_taken_back))
