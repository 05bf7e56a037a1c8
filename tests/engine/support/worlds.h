/// Building and reading worlds through the public API. Any refusal fails the test.
#ifndef TESTS_WORLDS_H
#define TESTS_WORLDS_H

#include "support/testing.h"

#include "rotorwire/rotorwire.h"

#define GRAVITY 9.81
#define TICKS_A_SECOND 60

/// The sanitized build may stop at a lower dimension.
static inline uint32_t built_up_to(uint32_t dimension)
{
    return dimension < rw_highest_dimension() ? dimension : rw_highest_dimension();
}

#define SKIP_WITHOUT_4D()                                                                          \
    if (rw_highest_dimension() < 4)                                                                \
    skip()

/// Loops over the dimensions from `first` to 6, and names each in a failure.
#define EACH_DIMENSION(n, first)                                                                   \
    for (uint32_t n = (first); describe_case("%uD", n), (n) <= built_up_to(6); (n)++)

#define assert_ok(call) assert_int_equal(call, RW_OK)

rw_world *make_world(rw_world_def def);

/// With default settings, and a half-space of id 1 below y = 0.
rw_world *world_with_ground(uint32_t dimension);

/// The same, in which nothing sleeps.
rw_world *sleepless_world_with_ground(uint32_t dimension);

/// With no gravity, no ground and no sleep.
rw_world *empty_space(uint32_t dimension);

rw_body_def ball_at(float x, float y, float radius);

rw_body_def cube_at(float x, float y, float half_extent);

/// A static box that is `half_height` high and `half_width` wide along every other axis.
rw_body_def slab_at(float y, float half_height, float half_width);

/// A ball or a box of random size, turn and motion, within `spread` of (0, height, 0, ...).
rw_body_def random_body(uint32_t dimension, float height, float spread);

uint32_t add(rw_world *world, rw_body_def def);

rw_body_def body_of(const rw_world *world, uint32_t id);

void rewrite(rw_world *world, rw_body_def def);

void set_material(rw_world *world, const char *name, float friction, float restitution);

void step_ticks(rw_world *world, int ticks);

void step_seconds(rw_world *world, double seconds);

/// Steps, and counts the events of one kind.
int count_events(rw_world *world, int ticks, rw_event_kind kind);

double length_of(const float *values, uint32_t count);

/// How far a point lies from the y axis.
double off_axis(const float *position);

#endif
