/// Seeded random values of the engine's own types.
#ifndef TESTS_INSIDE_RANDOM_H
#define TESTS_INSIDE_RANDOM_H

#include "algebra/rotor.h"
#include "support/testing.h"

/// Gives each trial a seed of its own, and names it in a failure.
#define EACH_TRIAL(name, count) for (int(name) = 0; (name) < (count) && start_trial(name); (name)++)

static inline bool start_trial(int trial)
{
    seed_random((uint64_t)trial + 1);
    describe_case("trial %d in %dD", trial, RW_DIM);
    return true;
}

static inline rw_vector random_vector(float magnitude)
{
    rw_vector v;
    fill_random(v.c, RW_DIM, magnitude);
    return v;
}

static inline rw_vector random_direction(void)
{
    return rw_normalize(random_vector(1));
}

static inline rw_bivector random_bivector(float magnitude)
{
    rw_bivector b;
    fill_random(b.c, RW_PLANES, magnitude);
    return b;
}

static inline rw_rotor random_rotor(void)
{
    return rw_rotor_of_angles(random_bivector(3));
}

static inline rw_pose random_pose(float distance)
{
    rw_vector origin = random_vector(distance);
    return (rw_pose){origin, rw_rotor_frame(random_rotor())};
}

#endif
