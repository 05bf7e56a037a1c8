/// Chance for the mutators, from the seed that libFuzzer gives each mutation.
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

/// Appends the bytes, changed by one of libFuzzer's own mutations.
void mutate_bytes(span bytes, buffer *out);

#endif
