#include "stream/coder.h"

#include <stdlib.h>

enum {
    LEARNING_SHIFT = 5,
    MAX_EXPONENT = 47,
    /// The reader looks four bytes ahead, and the writer ends with one.
    IMPLIED_ZEROS = 3,
};

static void take_byte(coder *c)
{
    c->window = c->window << 8 | (c->taken < c->in.size ? (uint8_t)c->in.data[c->taken] : 0);
    c->broken |= ++c->taken > c->in.size + IMPLIED_ZEROS;
}

coder coder_writing(buffer *out)
{
    return (coder){.high = UINT32_MAX, .out = out};
}

coder coder_reading(span in)
{
    coder c = {.high = UINT32_MAX, .in = in};
    for (size_t i = 0; i < sizeof c.window; i++)
        take_byte(&c);
    return c;
}

bool coder_finish(coder *c)
{
    if (c->out)
        buffer_append_byte(c->out, (int)(c->low >> 24) + 1);
    return c->out || (!c->broken && c->taken == c->in.size + IMPLIED_ZEROS);
}

static inline bool code_at(coder *c, chance odds, bool bit)
{
    uint32_t middle = c->low + (uint32_t)((uint64_t)(c->high - c->low) * odds >> CHANCE_BITS);
    if (!c->out)
        bit = c->window <= middle;
    c->high = bit ? middle : c->high;
    c->low = bit ? c->low : middle + 1;
    while (c->low >> 24 == c->high >> 24) {
        if (c->out)
            buffer_append_byte(c->out, (int)(c->low >> 24));
        else
            take_byte(c);
        c->low <<= 8;
        c->high = c->high << 8 | 0xff;
    }
    return bit;
}

bool code_bit(coder *c, chance *odds, bool bit)
{
    bit = code_at(c, *odds, bit);
    *odds += bit ? ((1 << CHANCE_BITS) - *odds) >> LEARNING_SHIFT : -(*odds >> LEARNING_SHIFT);
    return bit;
}

uint64_t code_raw(coder *c, int count, uint64_t bits)
{
    uint64_t coded = 0;
    while (count-- > 0)
        coded = coded << 1 | code_at(c, EVEN_CHANCE, bits >> count & 1);
    return coded;
}

/// Elias's gamma code of count + 1, with a chance for each bit of the exponent.
uint64_t code_count(coder *c, count_model *model, uint64_t count, uint64_t most)
{
    int wanted = bit_length(count + 1) - 1;
    int exponent = 0;
    while (exponent <= MAX_EXPONENT &&
           code_bit(c, &model->longer[exponent < COUNT_CHANCES ? exponent : COUNT_CHANCES - 1],
                    exponent < wanted))
        exponent++;
    count = (UINT64_C(1) << exponent | code_raw(c, exponent, count + 1)) - 1;
    c->broken |= count > most;
    return count > most ? 0 : count;
}

int64_t code_signed(coder *c, chance *nonzero, chance *negative, count_model *size, int64_t value)
{
    if (!code_bit(c, nonzero, value != 0))
        return 0;
    bool is_negative = code_bit(c, negative, value < 0);
    uint64_t rest = value ? (uint64_t)llabs(value) - 1 : 0;
    int64_t magnitude = 1 + (int64_t)code_count(c, size, rest, UINT64_C(1) << MAX_EXPONENT);
    return is_negative ? -magnitude : magnitude;
}
