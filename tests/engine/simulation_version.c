/// The physics may change only together with RW_SIMULATION_VERSION, since stored worlds, recordings
/// and relays go by that. scripts/pin-simulation raises the version, and pins its hashes.
#include "support/joints.h"
#include "support/random_scene.h"
#include "support/softs.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/// It takes in every tick, so that a difference counts even if it dies away.
static uint64_t run_and_destroy(rw_world *world, int ticks, void (*step)(rw_world *))
{
    uint64_t hash = 0;
    for (int tick = 0; tick < ticks; tick++) {
        step(world);
        hash = (hash * 31 + rw_world_events(world).count) * 31 + rw_world_hash(world);
    }
    rw_world_destroy(world);
    return hash;
}

/// Bullets, sensors, layers, materials, kinematic bodies, and changes to all of them.
static uint64_t hash_of_random_scene(uint32_t n)
{
    return run_and_destroy(make_random_scene(rw_default_world_def(n), n, 20), 40,
                           step_random_scene);
}

static uint64_t hash_of_shapes(uint32_t n)
{
    rw_world *world = world_with_ground(n);
    rw_shape_def shapes[] = {
        cube_at(0, 0, 0.5f).shape,
        {.kind = RW_CAPSULE, .capsule = {.radius = 0.3f, .half_length = 0.2f}},
        {.kind = RW_POLYTOPE, .polytope = {.name = "simplex", .edge = 1}},
        ball_at(0, 0, 0.4f).shape,
    };
    for (int i = 0; i < 4; i++) {
        rw_body_def def = ball_at(0.1f * (float)i, 0.6f + (float)i, 1);
        def.shape = shapes[i];
        def.spin[rw_plane_count(n) - 1] = 1;
        add(world, def);
    }
    rw_body_def belt = cube_at(5, -0.5f, 1), wheel = ball_at(5, 1, 1);
    belt.kind = RW_STATIC;
    belt.surface_velocity[0] = 1;
    add(world, belt);
    wheel.shape = (rw_shape_def){RW_CYLINDER, .cylinder = {.radius = 0.3f, .half_length = 0.2f}};
    wheel.spin[0] = 5;
    add(world, wheel);
    return run_and_destroy(world, 50, rw_world_step);
}

static uint64_t hash_of_joints(uint32_t n)
{
    rw_world *world = world_with_ground(n);
    uint32_t base = 0;
    for (rw_joint_kind kind = 0; kind <= RW_DRAG_JOINT; kind++) {
        rw_body_def link = cube_at(1 + (float)kind, 2, 0.3f);
        link.velocity[n - 1] = 1;
        uint32_t body = add_weighing(world, link, 1);
        rw_joint_def def = PLACED(world, kind, body, kind == RW_DRAG_JOINT ? 0 : base,
                                  .anchor = AT(0.75f + (float)kind, 2));
        if (kind == RW_HINGE_JOINT || kind == RW_SLIDER_JOINT) {
            def.settings.motor_speed = 1;
            def.settings.max_force = 5;
            def.settings.upper = 0.1f;
            def.settings.armature = 0.2f;
        }
        if (kind == RW_POINT_JOINT) {
            def.settings.stiffness = def.settings.max_force = 1;
            def.ball.upper_twist = 0.01f;
        }
        join(world, def);
        base = body;
    }
    rw_joint_def gear = rw_default_joint_def(RW_GEAR_JOINT);
    gear.coupling = (rw_coupling){.follower = 3, .leader = 2, .ratio = 0.5f};
    assert_int_equal(rw_world_place_joint(world, &(rw_joint_placement){0}, &gear, NULL), RW_OK);
    join(world, gear);
    uint32_t load = add_weighing(world, ball_at(-3, 2, 0.3f), 1);
    rw_joint_def weak = PLACED(world, RW_POINT_JOINT, load, 0, .anchor = AT(-3, 2.5f));
    weak.settings.break_force = 5;
    join(world, weak);
    return run_and_destroy(world, 50, rw_world_step);
}

static uint64_t hash_of_soft_bodies(uint32_t n)
{
    rw_world *world = world_with_ground(n);
    add_soft(world, lattice_at(RW_BLOCK, 0.55f, 0.5f, 2));
    add_weighing(world, ball_at(0.1f, 1.4f, 0.3f), 1);
    for (rw_soft_model model = RW_XPBD; model <= RW_MATRIX; model++) {
        rw_soft_def rope = rope_between(3, 0.5f + (float)model, 4, 0.5f + (float)model, 6);
        rope.model = model;
        rope.pinned = (const uint32_t[]){0};
        rope.pinned_count = 1;
        rope.settings.tear_strain = model == RW_XPBD ? 0.005f : 0;
        add_soft(world, rope);
    }
    return run_and_destroy(world, 25, rw_world_step);
}

/// It walks up a step, and pushes a ball.
static uint64_t hash_of_character(uint32_t n)
{
    rw_world *world = world_with_ground(n);
    rw_body_def step = cube_at(3, -1.8f, 2);
    step.kind = RW_STATIC;
    add(world, step);
    add_weighing(world, ball_at(2, 0.7f, 0.5f), 1);
    rw_body_def walker = ball_at(0, 0.85f, 0.3f);
    walker.kind = RW_KINEMATIC;
    walker.shape = (rw_shape_def){RW_CAPSULE, .capsule = {.radius = 0.3f, .half_length = 0.5f}};
    walker.character.enabled = true;
    walker.character.walk[0] = 2;
    add(world, walker);
    return run_and_destroy(world, 60, rw_world_step);
}

static void step_and_drop_ball(rw_world *world)
{
    if (rw_world_tick(world) == 90) {
        assert_int_equal(rw_world_counts(world).awake_bodies, 0);
        add(world, ball_at(0.2f, 2.6f, 0.5f));
    }
    rw_world_step(world);
}

/// A stack falls asleep, and a ball wakes it.
static uint64_t hash_of_sleep(uint32_t n)
{
    rw_world *world = world_with_ground(n);
    add(world, cube_at(0, 0.5f, 0.5f));
    add(world, cube_at(0, 1.5f, 0.5f));
    return run_and_destroy(world, 110, step_and_drop_ball);
}

static uint64_t hash_of_all(uint32_t n)
{
    uint64_t (*const parts[])(uint32_t) = {hash_of_random_scene, hash_of_shapes,    hash_of_joints,
                                           hash_of_soft_bodies,  hash_of_character, hash_of_sleep};
    uint64_t hash = 0;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        hash = hash * 31 + parts[i](n);
    return hash;
}

TEST(the_physics_is_that_of_its_version)
{
    char computed[128], pinned[128] = "";
    int size = snprintf(computed, sizeof computed, "version %d:", RW_SIMULATION_VERSION);
    EACH_DIMENSION (n, 2)
        size += snprintf(computed + size, sizeof computed - (size_t)size, " %016" PRIx64,
                         hash_of_all(n));
    puts(computed);
    FILE *pins = fopen(FIXTURES "/simulation-hashes.txt", "r");
    assert_non_null(pins);
    while (fgets(pinned, sizeof pinned, pins))
        continue; // to the last version
    fclose(pins);
    if (strncmp(computed, pinned, (size_t)size) != 0)
        fail_msg("the physics is not that of the pinned %sIf that is meant, run "
                 "scripts/pin-simulation with a version that has not been released.",
                 pinned);
}

RUN_TESTS(cmocka_unit_test(the_physics_is_that_of_its_version))
