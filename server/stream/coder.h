/// An adaptive binary arithmetic coder without carries, after Matt Mahoney's fpaq0.
///
/// It runs in either direction: a `code_` function writes its argument or reads one in its place,
/// and returns the value both ways. So one description of a format is its encoder and its decoder.
#ifndef SERVER_STREAM_CODER_H
#define SERVER_STREAM_CODER_H

#include <stdint.h>

#include "base/buffer.h"

enum {
    CHANCE_BITS = 12,
    EVEN_CHANCE = 1 << (CHANCE_BITS - 1),
    COUNT_CHANCES = 16,
};

/// That the next bit is 1, in 4096ths. It learns from each bit that is coded with it.
typedef uint16_t chance;

typedef struct count_model {
    chance longer[COUNT_CHANCES];
} count_model;

typedef struct number_model {
    chance nonzero;
    chance negative;
    count_model size;
} number_model;

typedef struct coder {
    uint32_t low, high;
    buffer *out; ///< NULL when it reads
    span in;
    size_t taken; ///< of `in`, and of the zeros that are taken to follow it
    uint32_t window;
    bool broken; ///< what was read makes no sense
} coder;

coder coder_writing(buffer *out);
coder coder_reading(span in);

/// Writes the last byte, or returns whether all was sound and the input ends here.
bool coder_finish(coder *c);

bool code_bit(coder *c, chance *odds, bool bit);

/// The low `count` bits, each at an even chance.
uint64_t code_raw(coder *c, int count, uint64_t bits);

/// From 0 to `most`, which is below 2^48. Reading more than that breaks the coder, and gives 0.
uint64_t code_count(coder *c, count_model *model, uint64_t count, uint64_t most);

int64_t code_signed(coder *c, chance *nonzero, chance *negative, count_model *size, int64_t value);

static inline int64_t code_number(coder *c, number_model *model, int64_t value)
{
    return code_signed(c, &model->nonzero, &model->negative, &model->size, value);
}

static inline int bit_length(uint64_t value)
{
    return value ? 64 - __builtin_clzll(value) : 0;
}

#endif
