/// The same history gives the same bits. It prints the hashes, so that builds can be compared.
#include "support/random_scene.h"

#include <inttypes.h>
#include <stdio.h>

static uint64_t hash_of_random_scene(uint32_t n, uint32_t threads, bool portable)
{
    rw_world_def def = rw_default_world_def(n);
    def.threads = threads;
    def.portable = portable;
    // Enough bodies for every stage to be shared.
    rw_world *world = make_random_scene(def, n, n <= 3 ? 600 : n == 4 ? 150 : 50);
    uint64_t hash = 0;
    for (int tick = 0; tick < (IS_SANITIZED ? 10 : 40); tick++) {
        step_random_scene(world);
        hash = hash * 31 + rw_world_events(world).count;
    }
    hash += rw_world_hash(world);
    rw_world_destroy(world);
    return hash;
}

TEST(hash_is_the_same_for_any_threads_and_vector_width)
{
    for (uint32_t n = 2; n <= rw_highest_dimension(); n++) {
        uint64_t hash = hash_of_random_scene(n, 1, false);
        assert_int_equal(hash_of_random_scene(n, 1, true), hash);
        assert_int_equal(hash_of_random_scene(n, 2, false), hash);
        assert_int_equal(hash_of_random_scene(n, 4, true), hash);
        printf("hash in %uD: %016" PRIx64 "\n", n, hash);
    }
}

/// Rafts in a row, each with a row of 40 balls and boxes that slide on it.
static rw_world *rafts_after_a_while(uint32_t n, int rafts)
{
    rw_world *world = sleepless_world_with_ground(n);
    for (int raft = 0; raft < rafts; raft++) {
        rw_body_def deck = slab_at(0.5f, 0.5f, 2);
        deck.kind = RW_DYNAMIC;
        deck.shape.box.half_extents[0] = 30;
        deck.position[0] = 80 * (float)raft;
        add(world, deck);
        for (int k = 0; k < 40; k++) {
            float x = deck.position[0] + 1.25f * (float)(k - 20);
            rw_body_def load = k % 3 ? cube_at(x, 1.5f, 0.5f) : ball_at(x, 1.5f, 0.5f);
            load.velocity[0] = 0.5f;
            add(world, load);
        }
    }
    step_ticks(world, 20);
    return world;
}

// Alone, most of a raft's contacts have a colour to themselves, and are solved in one lane.
TEST(a_crowd_on_one_body_moves_the_same_beside_another)
{
    EACH_DIMENSION (n, 2) {
        rw_world *alone = rafts_after_a_while(n, 1), *beside = rafts_after_a_while(n, 2);
        for (uint32_t id = 3; id <= 42; id++) {
            rw_body_def a = body_of(alone, id), b = body_of(beside, id);
            assert_near(a.position[1], 1.5, 0.01);
            assert_memory_equal(a.position, b.position, n * sizeof(float));
            assert_memory_equal(a.velocity, b.velocity, n * sizeof(float));
            assert_memory_equal(a.spin, b.spin, rw_plane_count(n) * sizeof(float));
        }
        rw_world_destroy(alone);
        rw_world_destroy(beside);
    }
}

TEST(hash_sees_the_last_bit_and_the_tables)
{
    for (uint32_t n = 2; n <= rw_highest_dimension(); n++) {
        uint64_t hashes[6];
        for (int variant = 0; variant < 6; variant++) {
            rw_world *world = world_with_ground(n);
            rw_body_def ball = ball_at(0, 1, variant == 1 ? nextafterf(0.5f, 1) : 0.5f);
            ball.mass = 1;
            ball.velocity[n - 1] = variant == 2 ? 1e-30f : 0;
            ball.bullet = variant == 3;
            add(world, ball);
            assert_ok(rw_world_set_layer_rule(world, "", "", variant != 4, NULL));
            set_material(world, "default", variant == 5 ? 0.6f : 0.5f, 0);
            hashes[variant] = rw_world_hash(world);
            for (int other = 0; other < variant; other++)
                assert_int_not_equal(hashes[variant], hashes[other]);
            rw_world_destroy(world);
        }
    }
}

RUN_TESTS(cmocka_unit_test(hash_is_the_same_for_any_threads_and_vector_width),
          cmocka_unit_test(a_crowd_on_one_body_moves_the_same_beside_another),
          cmocka_unit_test(hash_sees_the_last_bit_and_the_tables))
