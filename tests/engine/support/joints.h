/// Building and reading joints through the public API. Any refusal fails the test.
#ifndef TESTS_JOINTS_H
#define TESTS_JOINTS_H

#include "support/worlds.h"

/// A point or a direction, padded with zeros.
#define AT(...) ((const float[RW_MAX_PLANES]){__VA_ARGS__})

/// A joint's definition. What follows the bodies fills in an rw_joint_placement.
#define PLACED(world, kind, body, base, ...)                                                       \
    placed(world, kind, body, base, (rw_joint_placement){__VA_ARGS__})

rw_joint_def placed(const rw_world *world, rw_joint_kind kind, uint32_t body, uint32_t base,
                    rw_joint_placement placement);

uint32_t join(rw_world *world, rw_joint_def def);

rw_joint_def joint_of(const rw_world *world, uint32_t id);

void rejoin(rw_world *world, rw_joint_def def);

rw_joint_state state_of(const rw_world *world, uint32_t id);

/// With gravity, and no ground and no sleep.
rw_world *open_air(uint32_t dimension);

uint32_t add_weighing(rw_world *world, rw_body_def def, float mass);

/// How far apart a joint's anchors are.
double gap_of(const rw_world *world, uint32_t id);

#endif
