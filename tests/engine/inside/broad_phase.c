#include "random.h"

#include "step/stages.h"
#include "support/random_scene.h"
#include "world/pair.h"

static rw_bounds random_bounds(void)
{
    rw_bounds bounds;
    for (int i = 0; i < RW_DIM; i++) { // in whole numbers, so that some only touch
        bounds.low.c[i] = (float)random_below(5);
        bounds.high.c[i] = bounds.low.c[i] + (float)random_below(6);
    }
    return bounds;
}

TEST(bounds_overlap_unless_an_axis_parts_them)
{
    int overlaps = 0;
    EACH_TRIAL (trial, 2000) {
        rw_bounds a = random_bounds(), b = random_bounds(), none = rw_no_bounds();
        bool is_parted = false;
        for (int i = 0; i < RW_DIM; i++)
            is_parted |= a.low.c[i] > b.high.c[i] || b.low.c[i] > a.high.c[i];
        assert_int_equal(rw_bounds_overlap(&a, &b), !is_parted);
        assert_false(rw_bounds_overlap(&a, &none));
        overlaps += !is_parted;
    }
    assert_between(overlaps, 100, 1900);
}

/// Returns how many overlaps there are.
static int check_all_overlaps_are_paired(rw_world *world)
{
    rw_find_pairs(world);
    const rw_proxy *proxies = world->broad_phase.proxies.items;
    int overlaps = 0;
    for (uint32_t a = 0; a < world->colliders.count; a++) {
        for (uint32_t b = 0; b < a; b++) {
            if (proxies[a].tree == RW_TREE_COUNT || proxies[b].tree == RW_TREE_COUNT ||
                !rw_bounds_overlap(&proxies[a].bounds, &proxies[b].bounds))
                continue;
            assert_false(rw_is_new_pair(world, a, b));
            overlaps++;
        }
    }
    return overlaps;
}

TEST(no_overlap_lacks_its_pair_while_a_scene_changes)
{
    rw_world *world = make_random_scene(rw_default_world_def(RW_DIM), 7, RW_DIM < 5 ? 40 : 16);
    int overlaps = 0;
    for (int tick = 0; tick < 90; tick++) {
        describe_case("tick %d", tick);
        if (tick % 20 == 5 || tick % 20 == 6)
            assert_ok(rw_world_set_layer_rule(world, "default", "default", tick % 20 == 6, NULL));
        step_random_scene(world);
        overlaps += check_all_overlaps_are_paired(world);
    }
    assert_above(overlaps, 500);
    rw_world_destroy(world);
}

TEST(proxies_that_part_and_meet_again_between_two_searches_get_a_new_pair)
{
    rw_world *world = empty_space(RW_DIM);
    add(world, ball_at(0, 0, 0.5f));
    add(world, ball_at(1.05f, 0, 0.5f));
    rw_find_pairs(world);
    assert_int_equal(rw_pool_size(&world->pairs.all), 1);

    rw_bounds near = world->broad_phase.proxies.items[1].bounds;
    rw_broad_phase_move(&world->broad_phase, 1, rw_bounds_around(rw_uniform(9), rw_uniform(1)));
    rw_destroy_pair(world, 0);
    rw_broad_phase_move(&world->broad_phase, 1, near);
    assert_int_equal(check_all_overlaps_are_paired(world), 1);
    rw_world_destroy(world);
}

RUN_TESTS(cmocka_unit_test(bounds_overlap_unless_an_axis_parts_them),
          cmocka_unit_test(no_overlap_lacks_its_pair_while_a_scene_changes),
          cmocka_unit_test(proxies_that_part_and_meet_again_between_two_searches_get_a_new_pair))
