#include "dice.h"

enum {
    ROOM_TO_GROW = 64,
};

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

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

void mutate_bytes(span bytes, buffer *out)
{
    uint8_t *copy = (uint8_t *)buffer_reserve(out, bytes.size + ROOM_TO_GROW);
    if (bytes.size > 0)
        memcpy(copy, bytes.data, bytes.size);
    out->size += LLVMFuzzerMutate(copy, bytes.size, bytes.size + ROOM_TO_GROW);
}
