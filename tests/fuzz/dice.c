#include "dice.h"

static uint64_t state;

void dice_seed(uint64_t seed)
{
    state = seed;
}

/// The high bits of Knuth's linear congruential generator for MMIX.
size_t roll(size_t sides)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(state >> 33) % sides;
}
