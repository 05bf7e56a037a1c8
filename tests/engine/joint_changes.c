/// How joints come, change and go, and what that does to the rest of a world.
#include "support/joints.h"

#include <string.h>

static bool is_asleep(const rw_world *world, uint32_t id)
{
    return body_of(world, id).asleep;
}

static uint32_t joint_count(const rw_world *world)
{
    return rw_world_list_joints(world, 0, 0, NULL);
}

TEST(joined_bodies_sleep_and_wake_together)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = world_with_ground(n);
        uint32_t a = add(world, cube_at(0, 0.5f, 0.5f)), b = add(world, cube_at(3, 0.5f, 0.5f));
        step_seconds(world, 1);
        assert_true(is_asleep(world, a) && is_asleep(world, b));
        rw_joint_def rope = PLACED(world, RW_ROPE_JOINT, a, b, 0);
        rope.settings.length = 20;
        rope.id = join(world, rope);
        for (int change = 0; change < 3; change++) {
            assert_false(is_asleep(world, a) || is_asleep(world, b));
            step_seconds(world, 1);
            assert_true(is_asleep(world, a) && is_asleep(world, b));
            if (change == 0)
                rejoin(world, rope);
            else
                assert_ok(rw_world_apply_impulse(world, a, &(rw_impulse){.linear = {0.1f}}, NULL));
        }
        assert_ok(rw_world_apply_impulse(world, a, &(rw_impulse){.linear = {-8}}, NULL));
        step_seconds(world, 1);
        assert_false(is_asleep(world, b));
        step_seconds(world, 4);
        assert_true(is_asleep(world, b));
        assert_ok(rw_world_remove_joint(world, rope.id, NULL));
        assert_false(is_asleep(world, a) || is_asleep(world, b));
        rw_world_destroy(world);
    }
}

TEST(slow_motor_does_not_fall_asleep)
{
    rw_world *world = make_world(rw_default_world_def(3));
    uint32_t hand = add(world, ball_at(0, 0, 0.1f));
    rw_joint_def hinge = PLACED(world, RW_HINGE_JOINT, hand, 0, 0);
    hinge.settings.motor_speed = 0.01f;
    hinge.settings.max_force = 1;
    hinge.settings.upper = 0.06f;
    hinge.id = join(world, hinge);
    step_seconds(world, 5);
    assert_near(state_of(world, hinge.id).position, 0.05, 1e-4);
    step_seconds(world, 3);
    assert_true(is_asleep(world, hand));
    rw_world_destroy(world);
}

TEST(body_follows_a_base_that_is_moved_or_changes_its_kind)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = make_world(rw_default_world_def(n));
        rw_body_def base = cube_at(0, 0, 0.2f);
        base.kind = RW_STATIC;
        base.id = add(world, base);
        uint32_t load = add(world, cube_at(1, 0, 0.2f));
        uint32_t weld = join(world, PLACED(world, RW_WELD_JOINT, load, base.id, 0));
        step_seconds(world, 1);
        assert_true(is_asleep(world, load));
        base.position[1] = 2;
        rewrite(world, base);
        step_seconds(world, 1);
        assert_near(body_of(world, load).position[1], 2, 1e-3);

        base.kind = RW_KINEMATIC;
        base.spin[0] = M_PI / 4;
        rewrite(world, base);
        step_seconds(world, 2);
        assert_near(body_of(world, load).position[1], 3, 1e-3);

        base = body_of(world, base.id);
        base.kind = RW_DYNAMIC;
        rewrite(world, base);
        step_seconds(world, 2);
        assert_below(body_of(world, load).position[1], -15);
        assert_below(gap_of(world, weld), 1e-3);
        rw_world_destroy(world);
    }
}

TEST(joined_bodies_collide_only_if_asked_to)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = empty_space(n);
        uint32_t a = add(world, ball_at(0, 0, 0.5f)), b = add(world, ball_at(0.999f, 0, 0.5f));
        assert_int_equal(count_events(world, 1, RW_CONTACT_BEGIN), 1);
        rw_joint_def rope = PLACED(world, RW_ROPE_JOINT, a, b, 0);
        uint32_t other = join(world, rope);
        rope.id = join(world, rope);
        assert_int_equal(count_events(world, 1, RW_CONTACT_END), 1);
        rope.collide = true;
        rejoin(world, rope);
        assert_int_equal(count_events(world, 5, RW_CONTACT_BEGIN), 0);
        assert_ok(rw_world_remove_joint(world, other, NULL));
        assert_int_equal(count_events(world, 1, RW_CONTACT_BEGIN), 1);
        rw_world_destroy(world);
    }
}

TEST(joint_breaks_just_past_its_force_or_torque)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = open_air(n);
        for (uint32_t i = 0; i < 4; i++) {
            uint32_t id = add_weighing(world, cube_at(2, 3 * i, 0.5f), 1);
            rw_joint_def weld = PLACED(world, RW_WELD_JOINT, id, 0, .anchor = AT(0, 3 * i));
            float margin = i % 2 ? 0.95f : 1.05f;
            if (i < 2)
                weld.settings.break_force = margin * GRAVITY;
            else
                weld.settings.break_torque = margin * 2 * GRAVITY;
            join(world, weld);
        }
        rw_world_step(world);
        rw_events events = rw_world_events(world);
        assert_int_equal(events.count, 2);
        assert_int_equal(events.lost_joint_count, 2);
        for (uint32_t i = 0; i < 2; i++) {
            assert_int_equal(events.items[i].kind, RW_JOINT_BROKEN);
            assert_int_equal(events.items[i].joint, 2 + 2 * i);
            assert_int_equal(events.items[i].a, 2 + 2 * i);
            assert_int_equal(events.lost_joints[i], 2 + 2 * i);
        }
        assert_int_equal(count_events(world, 20, RW_JOINT_BROKEN), 0);
        assert_int_equal(joint_count(world), 2);
        assert_below(body_of(world, 2).velocity[1], -3);
        rw_world_destroy(world);
    }
}

TEST(joints_go_with_their_body)
{
    rw_world_def def = rw_default_world_def(built_up_to(4));
    def.bounds_min[1] = -3;
    rw_world *world = make_world(def);
    for (uint32_t id = 1; id <= 4; id++) {
        add(world, ball_at(2 * id, id == 4 ? -2 : 0, 0.5f));
        if (id > 1)
            join(world, PLACED(world, RW_ROD_JOINT, id, id - 1, 0));
    }
    uint32_t ids[3];
    assert_int_equal(rw_world_list_joints(world, 2, 3, ids), 2);
    assert_true(ids[0] == 1 && ids[1] == 2);
    assert_ok(rw_world_remove_body(world, 2, NULL));
    assert_int_equal(joint_count(world), 1);
    while (rw_world_events(world).escaped_count == 0)
        rw_world_step(world);
    assert_int_equal(rw_world_events(world).lost_joint_count, 1);
    assert_int_equal(rw_world_events(world).lost_joints[0], 3);
    assert_int_equal(joint_count(world), 0);
    assert_int_equal(join(world, PLACED(world, RW_POINT_JOINT, 1, 0, 0)), 4);
    rw_world_destroy(world);
}

TEST(drag_joint_follows_its_target_with_bounded_force)
{
    EACH_DIMENSION (n, 2) {
        rw_world *world = empty_space(n);
        uint32_t box = add_weighing(world, cube_at(0, 0, 0.5f), 40);
        rw_joint_def drag = PLACED(world, RW_DRAG_JOINT, box, 0, .anchor = AT(0.5f, 0.5f));
        drag.id = join(world, drag);
        for (int tick = 0; tick < 60; tick++) {
            drag.on_base.position[n - 1] += 0.05f;
            rejoin(world, drag);
            rw_world_step(world);
        }
        step_seconds(world, 3);
        assert_below(gap_of(world, drag.id), 1e-3);
        assert_below(rw_world_totals(world).kinetic_energy, 1e-3);

        drag.settings.max_force = 80;
        for (uint32_t i = 0; i < n; i++)
            drag.on_base.position[i] = 1000;
        rejoin(world, drag);
        step_seconds(world, 1);
        assert_near(length_of(body_of(world, box).velocity, n), 80 / 40.0, 0.01);
        rw_world_destroy(world);
    }
}

TEST(hinge_that_is_put_back_forgets_its_turns)
{
    rw_world *world = empty_space(3);
    rw_body_def wheel = ball_at(0, 0, 1);
    wheel.spin[0] = 4 * M_PI;
    wheel.id = add(world, wheel);
    uint32_t hinge = join(world, PLACED(world, RW_HINGE_JOINT, wheel.id, 0, 0));
    step_seconds(world, 1.01);
    rewrite(world, body_of(world, wheel.id));
    assert_above(state_of(world, hinge).position, 4 * M_PI);
    rewrite(world, wheel);
    assert_near(state_of(world, hinge).position, 0, 0);
    rw_world_destroy(world);
}

static void check_refusal(rw_status status, const rw_error *error, const char *field,
                          const char *words)
{
    assert_int_not_equal(status, RW_OK);
    assert_string_equal(error->field, field);
    if (!strstr(error->reason, words))
        fail_msg("\"%s\" lacks \"%s\"", error->reason, words);
}

/// Spoils a sound definition, and tries to add it and to write it.
#define REFUSE(spoiling, field, words)                                                             \
    def = sound;                                                                                   \
    spoiling;                                                                                      \
    assert_int_not_equal(rw_world_write_joint(world, &def, NULL), RW_OK);                          \
    def.id = 0;                                                                                    \
    check_refusal(rw_world_add_joint(world, &def, NULL, &error), &error, field, words)

#define REFUSE_PLACE(of_kind, field, words, ...)                                                   \
    def = sound;                                                                                   \
    def.kind = of_kind;                                                                            \
    check_refusal(rw_world_place_joint(world, &(rw_joint_placement){__VA_ARGS__}, &def, &error),   \
                  &error, field, words)

TEST(bad_joint_is_refused_with_its_cause_and_changes_nothing)
{
    SKIP_WITHOUT_4D();
    rw_world *world = world_with_ground(4);
    uint32_t box = add(world, cube_at(0, 0.5f, 0.5f));
    rw_joint_def def,
        sound = joint_of(world, join(world, PLACED(world, RW_HINGE_JOINT, box, 0, 0)));
    step_seconds(world, 1);
    uint64_t hash = rw_world_hash(world);
    rw_error error;
    REFUSE(def.body = 9, "body", "no body 9");
    REFUSE(def.body = 0, "body", "is missing");
    REFUSE(def.base = 9, "base", "no body 9");
    REFUSE(def.base = box, "base", "itself");
    REFUSE(def.kind = 99, "kind", "must be point");
    REFUSE(def.kind = RW_ROD_JOINT, "length", "must be positive");
    REFUSE(def.on_body.position[3] = NAN, "on_body.position[3]", "NaN");
    REFUSE(def.on_base.rotor[0] = 0, "on_base.rotor", "not a rotation");
    REFUSE(def.settings.length = 1, "length", "is not for a hinge");
    REFUSE(def.settings.max_force = -1, "max_force", "at least 0");
    REFUSE(def.settings.lower = INFINITY, "lower", "finite");
    REFUSE((def.settings.lower = 2, def.settings.upper = 1), "lower", "at most upper");
    for (size_t i = 0; i < sizeof def.settings / sizeof(float); i++) {
        def = sound;
        ((float *)&def.settings)[i] = NAN;
        assert_int_equal(rw_world_write_joint(world, &def, NULL), RW_INVALID);
    }
    REFUSE_PLACE(RW_SLIDER_JOINT, "axis", "is zero", .axis = AT(0));
    REFUSE_PLACE(RW_HINGE_JOINT, "plane", "is zero", .plane = AT(0));
    REFUSE_PLACE(RW_HINGE_JOINT, "plane", "spans several", .plane = AT(1, 0, 0, 0, 0, 1));
    REFUSE_PLACE(RW_HINGE_JOINT, "axis", "give the plane", .axis = AT(1));
    REFUSE_PLACE(RW_WELD_JOINT, "anchor[1]", "NaN", .anchor = AT(0, NAN));
    REFUSE_PLACE(RW_ROPE_JOINT, "base_anchor", "hang from", 0);
    check_refusal(rw_world_add_joint(world, &sound, NULL, &error), &error, "id", "above 1");
    check_refusal(rw_world_remove_joint(world, 2, &error), &error, "id", "no joint 2");
    assert_int_equal(rw_world_hash(world), hash);
    sound.settings.break_force = 1e9f;
    rejoin(world, sound);
    uint64_t woken = rw_world_hash(world);
    sound.settings.break_force = 2e9f;
    rejoin(world, sound);
    assert_int_not_equal(rw_world_hash(world), woken);
    rw_world_destroy(world);
}

/// Heaps of bodies joined at random, loops included. Bodies and joints that come and go first leave
/// the others their ids, but change where they are stored.
static uint64_t hash_of_tangles(uint32_t n, uint32_t threads, bool portable, bool shuffled)
{
    rw_world_def def = rw_default_world_def(n);
    def.threads = threads;
    def.portable = portable;
    rw_world *world = make_world(def);
    for (uint32_t id = 1; id <= 40; id++)
        join(world, PLACED(world, RW_POINT_JOINT, add(world, ball_at(0, 0, 1)), 0, 0));
    for (uint32_t i = 0; i < 40; i++)
        assert_ok(rw_world_remove_body(world, 1 + (shuffled ? i * 7 % 40 : i), NULL));
    add(world, slab_at(-1, 1, 500));
    seed_random(n);
    for (int heap = 0; heap < 36; heap++) {
        uint32_t ids[4];
        for (int i = 0; i < 4; i++) {
            rw_body_def body = random_body(n, 1.5f, 0.8f);
            body.position[0] += 6 * heap;
            ids[i] = add_weighing(world, body, 1);
        }
        for (int i = 0; i < 4; i++) {
            rw_joint_def joint = PLACED(world, random_below(RW_DRAG_JOINT), ids[i],
                                        ids[(i + 1 + random_below(3)) % 4], 0);
            joint.settings.break_force = random_between(5, 2000);
            join(world, joint);
        }
    }
    assert_above(count_events(world, 60, RW_JOINT_BROKEN), 0.5);
    assert_above(joint_count(world), 40);
    assert_below(rw_world_totals(world).kinetic_energy, 144 * GRAVITY * 2);
    uint64_t hash = rw_world_hash(world);
    rw_world_destroy(world);
    return hash;
}

TEST(results_depend_on_neither_threads_nor_width_nor_storage)
{
    EACH_DIMENSION (n, 2)
        assert_int_equal(hash_of_tangles(n, 1, false, false), hash_of_tangles(n, 2, true, true));
}

static float any_magnitude(float lowest_power, float highest_power)
{
    return powf(10, random_between(lowest_power, highest_power));
}

static rw_joint_def wild_joint(const rw_world *world, uint32_t n, uint32_t bodies)
{
    rw_joint_def def = rw_default_joint_def(random_below(RW_DRAG_JOINT + 1));
    def.body = 1 + random_below(bodies);
    def.base = def.kind == RW_DRAG_JOINT ? 0 : (def.body + 1 + random_below(bodies)) % (bodies + 1);
    float anchor[RW_MAX_DIMENSION], base_anchor[RW_MAX_DIMENSION];
    fill_random(anchor, n, any_magnitude(-1, 1));
    fill_random(base_anchor, n, any_magnitude(-1, 1));
    def = PLACED(world, def.kind, def.body, def.base, .anchor = anchor, .base_anchor = base_anchor);
    if (def.kind == RW_HINGE_JOINT || def.kind == RW_SLIDER_JOINT || def.kind == RW_SPRING_JOINT) {
        def.settings.stiffness = random_below(2) * any_magnitude(-20, 23.9f);
        def.settings.damping = random_below(2) * any_magnitude(-20, 23.9f);
        def.settings.max_force = random_below(2) * any_magnitude(-20, 23.9f);
        def.settings.motor_speed = random_between(-20, 20);
        def.settings.upper = random_between(0.1f, 2);
        def.settings.lower = random_between(-2, 0.1f);
    }
    return def;
}

/// Joints that are torn apart and contradict each other cannot all hold, but must not explode.
LONG_TEST(impossible_joints_leave_a_world_sound)
{
    EACH_DIMENSION (n, 2) {
        for (int trial = 0; trial < (n <= 3 ? 50 : 5); trial++) {
            describe_case("%uD, trial %d", n, trial);
            seed_random(1000 * n + trial);
            rw_world *world = open_air(n);
            for (int i = 0; i < 5; i++)
                add_weighing(world, random_body(n, 0, 2), any_magnitude(-3, 3));
            for (int i = 0; i < 7; i++)
                join(world, wild_joint(world, n, 5));
            step_seconds(world, 1);
            assert_int_equal(joint_count(world), 7);
            for (uint32_t id = 1; id <= 7; id++)
                assert_below(length_of(state_of(world, id).force, n), 1e30);
            rw_world_destroy(world);
        }
    }
}

RUN_TESTS(cmocka_unit_test(impossible_joints_leave_a_world_sound),
          cmocka_unit_test(joined_bodies_sleep_and_wake_together),
          cmocka_unit_test(slow_motor_does_not_fall_asleep),
          cmocka_unit_test(body_follows_a_base_that_is_moved_or_changes_its_kind),
          cmocka_unit_test(joined_bodies_collide_only_if_asked_to),
          cmocka_unit_test(joint_breaks_just_past_its_force_or_torque),
          cmocka_unit_test(joints_go_with_their_body),
          cmocka_unit_test(drag_joint_follows_its_target_with_bounded_force),
          cmocka_unit_test(hinge_that_is_put_back_forgets_its_turns),
          cmocka_unit_test(bad_joint_is_refused_with_its_cause_and_changes_nothing),
          cmocka_unit_test(results_depend_on_neither_threads_nor_width_nor_storage))
