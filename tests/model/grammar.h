/// Random scenes and commands in JSON. Most are accepted, and many hold a value at or past a limit.
#ifndef TESTS_MODEL_GRAMMAR_H
#define TESTS_MODEL_GRAMMAR_H

#include "sim/world.h"

void write_random_scene(uint32_t dimension, buffer *out);

/// Most of its ids are of things that the world has.
void write_random_command(const world *target, buffer *out);

#endif
