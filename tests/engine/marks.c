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

TEST(rewound_world_goes_on_as_if_nothing_had_happened)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = busy_world(n, 1), *twin = busy_world(n, 1);
        for (int round = 0; round < 3; round++) {
            rw_mark *mark = rw_world_mark(world);
            step_ticks(world, 5);
            set_material(world, "new", 0.1f, 0.9f);
            add(world, cube_at(0, 1, 0.7f));
            assert_ok(rw_world_remove_body(world, 1, NULL));
            step_ticks(world, 5);
            rw_world_rewind(world, mark);
            rw_world_free_mark(world, mark);
            assert_same_future(world, twin);
        }
        rw_world_destroy(world);
        rw_world_destroy(twin);
    }
}

/// Changes a tile, which is a static body that others rest on and are joined to.
static void change_terrain(rw_world *world, uint32_t first_tile)
{
    rw_body_def tile = slab_at(0, 0.2f, 0.6f), ball = ball_at(random_between(-3, 3), 3, 0.2f);
    tile.position[0] = random_between(-3, 3);
    uint32_t id = first_tile + random_below(6);
    switch (random_below(24)) {
    case 0:
        add(world, tile);
        break;
    case 1:
        rw_world_remove_body(world, id, NULL);
        break;
    case 2:
        rw_world_set_pose(world, id, tile.position, NULL, NULL);
        break;
    case 3:
        rw_world_set_body_layer(world, id, random_below(2) ? "odd" : "", NULL);
        break;
    case 4:
        tile.id = id;
        tile.kind = (rw_body_kind)random_below(3);
        tile.material = "rubber";
        rw_world_write_body(world, &tile, NULL);
        break;
    case 5:
        if (rw_world_read_body(world, id, &tile, NULL) == RW_OK)
            join(world, PLACED(world, RW_ROPE_JOINT, add(world, ball), id, 0));
        break;
    case 6:
        rw_world_set_user_data(world, id, rw_world_tick(world));
        break;
    default:
        break;
    }
}

/// What happens in a tick depends only on its number.
static uint64_t play_tick(rw_world *world, uint32_t first_tile)
{
    seed_random(1000 + rw_world_tick(world));
    change_terrain(world, first_tile);
    step_random_scene(world);
    uint64_t seen = rw_world_hash(world) + rw_world_events(world).count;
    for (uint32_t id = first_tile; id < first_tile + 6; id++)
        seen += rw_world_user_data(world, id) + rw_world_list_joints(world, id, 0, NULL) +
                rw_world_read_body_contacts(world, id, 0, NULL);
    return seen;
}

static rw_world *tiled_world(uint32_t n, uint32_t *first_tile)
{
    rw_world *world = make_random_scene(rw_default_world_def(n), n, 8);
    for (int i = 0; i < 6; i++) {
        rw_body_def tile = slab_at(0, 0.2f, 0.6f);
        tile.position[0] = (float)i - 2.5f;
        *first_tile = add(world, tile) - i;
    }
    return world;
}

TEST(any_order_of_marks_and_rewinds_gives_the_ticks_of_a_world_that_never_went_back)
{
    enum {
        TICKS = 90,
        MARKS = 5
    };
    EACH_DIMENSION (n, 2) {
        uint32_t tile;
        uint64_t expected[TICKS];
        rw_world *twin = tiled_world(n, &tile), *world = tiled_world(n, &tile);
        for (int tick = 0; tick < TICKS; tick++)
            expected[tick] = play_tick(twin, tile);
        rw_mark *marks[MARKS];
        for (int i = 0; i < MARKS; i++)
            marks[i] = rw_world_mark(world);
        for (int round = 0; rw_world_tick(world) < TICKS; round++) {
            seed_random(round);
            uint32_t choice = random_below(8), which = random_below(MARKS);
            if (choice == 0 && round < 200) {
                rw_world_rewind(world, marks[which]);
            } else if (choice < 4) {
                rw_world_free_mark(world, marks[which]);
                marks[which] = rw_world_mark(world);
            }
            uint64_t tick = rw_world_tick(world);
            assert_int_equal(play_tick(world, tile), expected[tick]);
        }
        for (int i = 0; i < MARKS; i++)
            rw_world_free_mark(world, marks[i]);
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
            rw_mark *mark = rw_world_mark(world);
            _Atomic int pieces = broken_off + 1;
            is_whole = rw_world_step_monitored(world, count_down, &pieces);
            rw_world_rewind(world, mark);
            rw_world_free_mark(world, mark);
        }
        assert_above(broken_off, 5);
        assert_same_future(world, twin);
        rw_world_destroy(world);
        rw_world_destroy(twin);
    }
}

RUN_TESTS(cmocka_unit_test(
              any_order_of_marks_and_rewinds_gives_the_ticks_of_a_world_that_never_went_back),
          cmocka_unit_test(rewound_world_goes_on_as_if_nothing_had_happened),
          cmocka_unit_test(step_that_is_broken_off_anywhere_can_be_taken_back))
