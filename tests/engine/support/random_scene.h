/// A seeded scene with every kind of body, and seeded changes to it.
#ifndef TESTS_RANDOM_SCENE_H
#define TESTS_RANDOM_SCENE_H

#include "support/worlds.h"

/// The bodies fall in a heap.
rw_world *make_random_scene(rw_world_def def, uint64_t seed, int bodies);

/// Makes a change or two, which depend on the tick alone, and steps.
void step_random_scene(rw_world *world);

#endif
