/// Seeded chance, for the mutators and the model check.
#ifndef TESTS_FUZZ_DICE_H
#define TESTS_FUZZ_DICE_H

#include <stdint.h>

#include "base/buffer.h"
#include "base/memory.h"

void dice_seed(uint64_t seed);

/// From 0 to `sides` - 1.
size_t roll(size_t sides);

static inline bool one_in(size_t sides)
{
    return roll(sides) == 0;
}

#define PICK(array) ((array)[roll(COUNT_OF(array))])

#endif
