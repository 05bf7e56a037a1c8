#include <stdlib.h>
#include <string.h>

#include "support/random_scene.h"
#include "support/softs.h"

/// Each block begins with a header, so that one from another allocator would be found out.
typedef struct usage {
    long blocks;
    size_t bytes; ///< ever asked for
} usage;

enum {
    HEADER = 64,
    STAMP = 0x5a
};

static void *stamp(char *block)
{
    block[0] = STAMP;
    return block + HEADER;
}

static void *counted_allocate(void *context, size_t size, size_t alignment)
{
    assert_true(size > 0 && size % alignment == 0);
    ((usage *)context)->blocks++;
    ((usage *)context)->bytes += size;
    return stamp(aligned_alloc(HEADER, (size / HEADER + 2) * HEADER));
}

static void *counted_reallocate(void *context, void *memory, size_t size)
{
    ((usage *)context)->blocks += !memory;
    ((usage *)context)->bytes += size;
    return stamp(realloc(memory ? (char *)memory - HEADER : NULL, size + HEADER));
}

static void counted_free(void *context, void *memory)
{
    char *block = (char *)memory - HEADER;
    assert_int_equal(block[0], STAMP);
    ((usage *)context)->blocks--;
    free(block);
}

static void count_into(usage *used)
{
    rw_set_allocator(&(rw_allocator){counted_allocate, counted_reallocate, counted_free, used});
}

TEST(all_memory_comes_from_the_allocator_and_goes_back_to_it)
{
    EACH_DIMENSION (n, 2) {
        usage used = {0};
        count_into(&used);
        rw_world *world = make_random_scene(rw_default_world_def(n), n, 10);
        add_soft(world, rope_between(-1, 2, 1, 2, 8));
        rw_mark *mark = rw_world_mark(world);
        step_ticks(world, 20);
        rw_world_rewind(world, mark);
        rw_world_free_mark(world, mark);
        size_t size;
        rw_free(rw_world_save_progress(world, &size));
        assert_above(used.blocks, 20);
        rw_world_destroy(world);
        rw_set_allocator(NULL);
        assert_int_equal(used.blocks, 0);
    }
}

static size_t bytes_for_mark_and_rewind(uint32_t side)
{
    usage used = {0};
    count_into(&used);
    rw_world *world = make_world(rw_default_world_def(3));
    float *heights = calloc((size_t)side * side, sizeof *heights);
    rw_body_def terrain = rw_default_body_def();
    terrain.kind = RW_STATIC;
    terrain.shape = (rw_shape_def){.kind = RW_HEIGHT_FIELD};
    terrain.shape.height_field.heights = heights;
    for (int axis = 0; axis < 2; axis++) {
        terrain.shape.height_field.counts[axis] = side;
        terrain.shape.height_field.spacing[axis] = 1;
    }
    add(world, terrain);
    free(heights);
    add(world, ball_at(0.3f, 0.5f, 0.5f));
    step_ticks(world, 3);
    rw_world_free_mark(world, rw_world_mark(world));
    used.bytes = 0;
    rw_mark *mark = rw_world_mark(world);
    step_ticks(world, 2);
    rw_world_rewind(world, mark);
    size_t bytes = used.bytes;
    rw_world_free_mark(world, mark);
    rw_world_destroy(world);
    rw_set_allocator(NULL);
    return bytes;
}

TEST(mark_copies_no_terrain)
{
    assert_below(bytes_for_mark_and_rewind(100), 1.5 * bytes_for_mark_and_rewind(4));
}

TEST(setters_give_the_bits_of_a_rewritten_definition)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = make_random_scene(rw_default_world_def(n), n, 8);
        rw_world *twin = make_random_scene(rw_default_world_def(n), n, 8);
        for (int round = 0; round < 60; round++) {
            rw_body_def def = body_of(twin, 2 + random_below(8)), other = random_body(n, 1, 1);
            rw_status status;
            if (round % 3 == 0) {
                memcpy(def.position, other.position, sizeof def.position);
                memcpy(def.rotor, other.rotor, sizeof def.rotor);
                status = rw_world_set_pose(world, def.id, def.position, def.rotor, NULL);
            } else if (round % 3 == 1) {
                memcpy(def.spin, other.spin, sizeof def.spin);
                status = rw_world_set_velocity(world, def.id, NULL, def.spin, NULL);
            } else {
                def.force[0] = def.mass * other.velocity[0];
                status = rw_world_set_force(world, def.id, def.force, NULL, NULL);
            }
            assert_ok(status);
            rewrite(twin, def);
            step_ticks(world, 1);
            step_ticks(twin, 1);
            assert_int_equal(rw_world_hash(world), rw_world_hash(twin));
            def = body_of(twin, def.id);
            assert_ok(
                rw_world_read_motion(world, def.id, other.position, NULL, NULL, other.spin, NULL));
            assert_memory_equal(other.position, def.position, n * sizeof(float));
            assert_memory_equal(other.spin, def.spin, rw_plane_count(n) * sizeof(float));
        }
        uint64_t hash = rw_world_hash(world);
        rw_error error;
        const float fast[RW_MAX_DIMENSION] = {1};
        assert_int_equal(rw_world_set_velocity(world, 1, fast, NULL, &error), RW_INVALID);
        assert_string_equal(error.field, "velocity");
        assert_int_equal(rw_world_set_pose(world, 99, fast, NULL, NULL), RW_NOT_FOUND);
        assert_int_equal(rw_world_hash(world), hash);
        rw_world_destroy(world);
        rw_world_destroy(twin);
    }
}

TEST(bulk_reads_keep_to_their_room_and_tell_how_much_there_is)
{
    rw_world *world = world_with_ground(2);
    for (int i = 0; i < 3; i++)
        add(world, ball_at((float)i, 0.25f, 0.25f));
    uint32_t rope = add_soft(world, rope_between(-1, 2, 1, 2, 8));
    step_ticks(world, 1);
    uint32_t ids[3] = {0, 0, 77};
    float points[5] = {[4] = 77}, rotors[5] = {[4] = 77};
    assert_int_equal(rw_world_read_ids(world, 2, ids), 4);
    assert_true(ids[0] == 1 && ids[1] == 2);
    assert_int_equal(rw_world_read_poses(world, 2, ids, points, rotors), 3);
    assert_true(ids[1] == 3 && points[2] == 1);
    assert_int_equal(rw_world_read_contacts(world, 2, points, rotors), 3);
    assert_int_equal(rw_world_read_soft_motion(world, rope, 2, points, rotors),
                     soft_of(world, rope).node_count);
    assert_true(ids[2] == 77 && points[4] == 77 && rotors[4] == 77);
    assert_int_equal(rw_world_read_soft_ids(world, 0, NULL), 1);
    rw_world_destroy(world);
}

RUN_TESTS(cmocka_unit_test(all_memory_comes_from_the_allocator_and_goes_back_to_it),
          cmocka_unit_test(mark_copies_no_terrain),
          cmocka_unit_test(setters_give_the_bits_of_a_rewritten_definition),
          cmocka_unit_test(bulk_reads_keep_to_their_room_and_tell_how_much_there_is))
