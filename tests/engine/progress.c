#include "support/random_scene.h"

#include <stdlib.h>

/// A new world with the same definitions.
static rw_world *rebuild(const rw_world *world)
{
    rw_world *copy = make_world(*rw_world_settings(world));
    for (uint32_t a = 1; a < rw_world_layer_count(world); a++) {
        const char *name = rw_world_layer_name(world, a);
        assert_ok(rw_world_add_layer(copy, name, NULL));
        assert_ok(
            rw_world_set_layer_rule(copy, name, name, rw_world_layers_collide(world, a, a), NULL));
    }
    for (uint32_t i = 0; i < rw_world_material_count(world); i++) {
        rw_material material = rw_world_material(world, i);
        assert_ok(rw_world_set_material(copy, &material, NULL));
    }
    uint32_t ids[256];
    rw_world_read_ids(world, 256, ids);
    for (uint32_t i = 0; i < rw_world_counts(world).bodies; i++)
        add(copy, body_of(world, ids[i]));
    for (uint32_t i = 0, count = rw_world_list_joints(world, 0, 256, ids); i < count; i++) {
        rw_joint_def joint;
        assert_ok(rw_world_read_joint(world, ids[i], &joint, NULL));
        assert_ok(rw_world_add_joint(copy, &joint, NULL, NULL));
    }
    return copy;
}

static rw_world *jointed_random_scene(uint32_t n, int bodies)
{
    rw_world *world = make_random_scene(rw_default_world_def(n), n, bodies);
    for (uint32_t kind = 0; kind < RW_DRAG_JOINT; kind++) {
        rw_joint_def joint = rw_default_joint_def(kind);
        joint.base = add(world, cube_at(10 + 2.0f * kind, 2, 0.3f));
        joint.body = add(world, ball_at(10.5f + 2.0f * kind, 3, 0.3f));
        assert_ok(rw_world_place_joint(world, &(rw_joint_placement){0}, &joint, NULL));
        assert_ok(rw_world_add_joint(world, &joint, NULL, NULL));
    }
    add(world, cube_at(-20, 0.5f, 0.5f)); // which falls asleep
    return world;
}

TEST(restored_world_has_the_same_future)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = jointed_random_scene(n, 25);
        for (int round = 0; round < 4; round++) {
            if (round == 2) // a change that waits for its tick
                assert_ok(rw_world_set_body_layer(world, 1, "odd", NULL));
            size_t size;
            void *bytes = rw_world_save_progress(world, &size);
            rw_world *copy = rebuild(world);
            assert_ok(rw_world_load_progress(copy, bytes, size, NULL));
            free(bytes);
            for (int tick = 0; tick < 25; tick++) {
                assert_int_equal(rw_world_hash(copy), rw_world_hash(world));
                step_random_scene(world);
                step_random_scene(copy);
                rw_events events = rw_world_events(world);
                assert_int_equal(rw_world_events(copy).count, events.count);
                if (events.count > 0)
                    assert_memory_equal(rw_world_events(copy).items, events.items,
                                        events.count * sizeof(rw_event));
            }
            rw_world_destroy(copy);
        }
        rw_world_destroy(world);
    }
}

TEST(damaged_progress_is_refused_or_harmless)
{
    rw_world *world = jointed_random_scene(3, 6);
    step_ticks(world, 50);
    size_t size;
    unsigned char *bytes = rw_world_save_progress(world, &size);
    seed_random(1);
    int refused = 0;
    for (int trial = 0; trial < 1000; trial++) {
        rw_world *copy = rebuild(world);
        uint32_t at = random_below(size), flip = 1 << random_below(8);
        if (trial % 10 == 0) {
            assert_int_equal(rw_world_load_progress(copy, bytes, at, NULL), RW_INVALID);
        } else {
            bytes[at] ^= flip;
            if (rw_world_load_progress(copy, bytes, size, NULL) == RW_OK) {
                rw_world_destroy(rebuild(copy));
                step_ticks(copy, 2);
                assert_true(isfinite(rw_world_totals(copy).kinetic_energy));
            } else {
                refused++;
            }
            bytes[at] ^= flip;
        }
        rw_world_destroy(copy);
    }
    assert_above(refused, 50);
    free(bytes);
    rw_world_destroy(world);
}

/// The last word of the progress.
static uint32_t repeat_budget_of(const rw_world *world)
{
    size_t size;
    unsigned char *bytes = rw_world_save_progress(world, &size);
    uint32_t budget = 0;
    for (size_t i = 1; i <= 4; i++)
        budget = budget << 8 | bytes[size - i];
    rw_free(bytes);
    return budget;
}

TEST(bouncy_ball_that_is_pinned_against_a_wall_takes_little_repeated_work)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = empty_space(n);
        set_material(world, "default", 0.1f, 0.7f);
        rw_body_def heavy = ball_at(0, 0, 0.7f), light = ball_at(4, 0, 0.7f);
        rw_body_def wall = cube_at(12.5f, 0, 5);
        heavy.mass = 10;
        light.mass = heavy.linear_damping = light.linear_damping = 2;
        heavy.force[0] = 180;
        wall.kind = RW_STATIC;
        add(world, heavy);
        add(world, light);
        add(world, wall);
        uint32_t full = repeat_budget_of(world);
        for (int tick = 0; tick < 200; tick++) {
            rw_world_step(world);
            assert_above(repeat_budget_of(world), 0.95 * full);
        }
        assert_near(body_of(world, 2).position[0], 6.8, 0.02);
        rw_world_destroy(world);
    }
}

RUN_TESTS(cmocka_unit_test(bouncy_ball_that_is_pinned_against_a_wall_takes_little_repeated_work),
          cmocka_unit_test(restored_world_has_the_same_future),
          cmocka_unit_test(damaged_progress_is_refused_or_harmless))
