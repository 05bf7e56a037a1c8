/// Input that is refused, and input at the very limits.
#include "support/worlds.h"

#include <string.h>

static void assert_refused(rw_world *world, const rw_body_def *def, const char *field)
{
    uint64_t hash = rw_world_hash(world);
    rw_error error;
    assert_int_not_equal(rw_world_add_body(world, def, NULL, &error), RW_OK);
    assert_non_null(strstr(error.field, field));
    rw_body_def change = *def;
    change.id = 2;
    assert_int_not_equal(rw_world_write_body(world, &change, &error), RW_OK);
    assert_non_null(strstr(error.field, field));
    assert_int_equal(rw_world_hash(world), hash);
}

#define ASSERT_REFUSED(member, value, field)                                                       \
    def = cube_at(0, 3, 0.5f), def.member = (value), assert_refused(world, &def, field)

TEST(bad_body_is_refused_by_name_and_changes_nothing)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = world_with_ground(n);
        add(world, ball_at(0, 1, 1));
        rw_body_def def;
        const float wild[] = {NAN, INFINITY, -INFINITY, 1e30f};
        for (int i = 0; i < 4; i++) {
            ASSERT_REFUSED(position[n - 1], wild[i], "position");
            ASSERT_REFUSED(velocity[n - 1], wild[i], "velocity");
            ASSERT_REFUSED(spin[rw_plane_count(n) - 1], wild[i], "spin");
            ASSERT_REFUSED(rotor[1], wild[i], "rotor");
            ASSERT_REFUSED(mass, wild[i], "mass");
            ASSERT_REFUSED(density, wild[i], "density");
            ASSERT_REFUSED(shape.box.half_extents[n - 1], wild[i], "half_extents");
            ASSERT_REFUSED(linear_damping, wild[i], "linear_damping");
            ASSERT_REFUSED(angular_damping, wild[i], "angular_damping");
            ASSERT_REFUSED(gravity_scale, wild[i], "gravity_scale");
            ASSERT_REFUSED(force[0], wild[i], "force");
            ASSERT_REFUSED(torque[0], wild[i], "torque");
        }
        ASSERT_REFUSED(position[0], 2 * RW_DEFAULT_BOUND, "position");
        ASSERT_REFUSED(rotor[0], 0, "rotor");
        ASSERT_REFUSED(mass, -1, "mass");
        ASSERT_REFUSED(density, 0, "density");
        ASSERT_REFUSED(shape.box.half_extents[0], 0, "half_extents");
        ASSERT_REFUSED(shape.kind, RW_HALF_SPACE, "kind");
        ASSERT_REFUSED(layer, "orbs", "layer");
        ASSERT_REFUSED(material, "ice", "material");
        ASSERT_REFUSED(locked_axes, 1U << n, "locked_axes");
        rw_world_destroy(world);
    }
}

TEST(bad_impulse_is_refused)
{
    rw_world *world = world_with_ground(3);
    uint32_t ball = add(world, ball_at(0, 1, 1));
    uint64_t hash = rw_world_hash(world);
    const rw_impulse bad[] = {{.linear = {NAN}},
                              {.linear = {1e9f}},
                              {.angular = {1e30f}},
                              {.linear = {1}, .at_point = true, .point = {0, INFINITY}},
                              {.linear = {1}, .at_point = true, .point = {0, 1e6f}}};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        assert_int_equal(rw_world_apply_impulse(world, ball, &bad[i], NULL), RW_INVALID);
    assert_int_equal(rw_world_apply_impulse(world, 1, &(rw_impulse){0}, NULL), RW_INVALID);
    assert_int_equal(rw_world_apply_impulse(world, 9, &(rw_impulse){0}, NULL), RW_NOT_FOUND);
    assert_int_equal(rw_world_hash(world), hash);
    rw_world_destroy(world);
}

static float one_of(float a, float b, float c)
{
    return (float[]){a, b, c}[random_below(3)];
}

static rw_body_def extreme_body(uint32_t n)
{
    rw_body_def def = random_body(n, 0, one_of(0, 0.01f, 2));
    for (uint32_t i = 0; i < (def.shape.kind == RW_BOX ? n : 1); i++)
        def.shape.box.half_extents[i] = one_of(RW_MIN_SIZE, 1, RW_MAX_SIZE);
    def.mass = one_of(RW_MIN_MASS, 1, RW_MAX_MASS);
    def.velocity[random_below(n)] = 0.99f * one_of(0, RW_MAX_SPEED, -RW_MAX_SPEED);
    def.spin[random_below(rw_plane_count(n))] = 0.99f * one_of(0, 1, RW_MAX_SPIN);
    def.gravity_scale = one_of(1, -RW_MAX_GRAVITY_SCALE, RW_MAX_GRAVITY_SCALE);
    def.locked_axes = random_below(4) == 0;
    def.locked_planes = random_below(4) == 0;
    def.kind = random_below(6) == 0 ? RW_KINEMATIC : RW_DYNAMIC;
    return def;
}

TEST(no_accepted_body_puts_a_nan_into_a_world)
{
    EACH_DIMENSION (n, 2) {
        for (int seed = 0; seed < TRIALS(60); seed++) {
            describe_case("%uD, seed %d", n, seed);
            seed_random(seed);
            rw_world_def def = rw_default_world_def(n);
            def.tick_rate = one_of(1, 60, RW_MAX_TICK_RATE);
            def.substeps = one_of(1, 4, 8);
            def.gravity[1] = one_of(0, -10, -RW_MAX_GRAVITY);
            rw_world *world = make_world(def);
            set_material(world, "default", one_of(0, 0.5f, RW_MAX_FRICTION), one_of(0, 0, 1));
            add(world, slab_at(-1, 1, RW_MAX_SIZE));
            for (int i = 0; i < 5; i++)
                add(world, extreme_body(n));
            for (int tick = 0; tick < 15; tick++) {
                rw_world_step(world);
                rw_totals totals = rw_world_totals(world);
                assert_true(isfinite(totals.kinetic_energy + totals.potential_energy));
                uint32_t ids[6];
                rw_world_read_ids(world, 6, ids);
                for (uint32_t i = 0; i < rw_world_counts(world).bodies; i++)
                    assert_near(length_of(body_of(world, ids[i]).rotor, RW_MAX_ROTOR), 1, 1e-3);
            }
            rw_world_destroy(world);
        }
    }
}

TEST(crowd_on_one_spot_gets_a_bounded_number_of_pairs)
{
    uint64_t hashes[2];
    for (uint32_t threads = 1; threads <= 2; threads++) {
        rw_world_def def = rw_default_world_def(2);
        def.threads = threads;
        rw_world *world = make_world(def);
        add(world, slab_at(-1, 1, 100));
        for (int i = 0; i < 600; i++)
            add(world, ball_at(0, 0.5f, 0.5f));
        rw_world_step(world);
        rw_counts counts = rw_world_counts(world);
        assert_above(counts.refused_pairs, 1);
        assert_between(counts.pairs, 65536, 65536 + 64 * 601);
        hashes[threads - 1] = rw_world_hash(world);
        rw_world_destroy(world);
    }
    assert_int_equal(hashes[0], hashes[1]);
}

TEST(a_limit_on_pairs_holds_and_leaves_room_for_the_ground)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = world_with_ground(n);
        rw_world_limit_pairs(world, 200);
        for (int i = 0; i < 30; i++)
            add(world, ball_at(0, 0.5f, 0.5f));
        rw_world_step(world);
        assert_between(rw_world_counts(world).pairs, 30, 200);
        assert_above(rw_world_counts(world).refused_pairs, 1);
        rw_world_limit_pairs(world, 0);
        rw_world_step(world);
        assert_int_equal(rw_world_counts(world).pairs, 30 + 30 * 29 / 2);
        rw_world_destroy(world);
    }
}

TEST(soft_nodes_and_work_are_counted)
{
    rw_world *world = world_with_ground(2);
    rw_soft_def rope = rw_default_soft_def();
    rope.generator.kind = RW_ROPE;
    rope.generator.counts[0] = 10;
    rope.generator.to[0] = 1;
    rope.mass = 1;
    rope.settings.substeps = 8;
    uint32_t id;
    assert_ok(rw_world_add_soft_body(world, &rope, &id, NULL));
    assert_ok(rw_world_read_soft_body(world, id, &rope, NULL));
    assert_int_equal(rw_world_counts(world).soft_nodes, 10);
    assert_int_equal(rw_world_soft_work(world), 8 * (10 + rope.link_count));
    assert_ok(rw_world_remove_body(world, id, NULL));
    assert_int_equal(rw_world_counts(world).soft_nodes + rw_world_soft_work(world), 0);
    rw_world_destroy(world);
}

RUN_TESTS(cmocka_unit_test(bad_body_is_refused_by_name_and_changes_nothing),
          cmocka_unit_test(bad_impulse_is_refused),
          cmocka_unit_test(no_accepted_body_puts_a_nan_into_a_world),
          cmocka_unit_test(crowd_on_one_spot_gets_a_bounded_number_of_pairs),
          cmocka_unit_test(a_limit_on_pairs_holds_and_leaves_room_for_the_ground),
          cmocka_unit_test(soft_nodes_and_work_are_counted))
