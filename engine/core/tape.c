#include "core/tape.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"

bool rw_tape_require(rw_tape *tape, bool condition, const char *fault)
{
    if (!condition && !tape->fault)
        tape->fault = fault;
    return !tape->fault;
}

static uint32_t read_word(rw_tape *tape)
{
    if (!rw_tape_require(tape, tape->size - tape->at >= 4, "ends too early"))
        return 0;
    uint32_t value = 0;
    for (int i = 0; i < 4; i++)
        value |= (uint32_t)tape->source[tape->at++] << 8 * i;
    return value;
}

uint32_t rw_tape_word(rw_tape *tape, uint32_t value)
{
    if (tape->source)
        return read_word(tape);
    if (tape->at == tape->size) {
        tape->size = 2 * tape->size + 1024;
        tape->written = rw_reallocate(tape->written, tape->size);
    }
    for (int i = 0; i < 4; i++)
        tape->written[tape->at++] = (unsigned char)(value >> 8 * i);
    return value;
}

bool rw_tape_expect(rw_tape *tape, uint32_t value, const char *fault)
{
    return rw_tape_require(tape, rw_tape_word(tape, value) == value, fault);
}

void rw_tape_floats(rw_tape *tape, void *floats, size_t size)
{
    for (char *next = floats; next < (char *)floats + size; next += sizeof(float)) {
        union {
            uint32_t bits;
            float number;
        } value;
        memcpy(&value, next, sizeof value);
        value.bits = rw_tape_word(tape, value.bits);
        if (tape->source &&
            rw_tape_require(tape, isfinite(value.number), "holds a number that is not finite"))
            memcpy(next, &value, sizeof value);
    }
}
