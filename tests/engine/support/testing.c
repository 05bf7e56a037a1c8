#include "support/testing.h"

#include <stdio.h>
#include <stdlib.h>

static char circumstances[128];
static uint64_t random_state;

void describe_case(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(circumstances, sizeof circumstances, format, arguments);
    va_end(arguments);
}

void check_between(double value, double low, double high, const char *text, const char *file,
                   int line)
{
    if (value >= low && value <= high)
        return;
    print_error("%s: %s is %.9g, not from %.9g to %.9g\n", circumstances, text, value, low, high);
    _fail(file, line);
}

void check_measured(const char *name, double value, double expected, double tolerance,
                    const char *file, int line)
{
    if (getenv("ROTORWIRE_PRINT_MEASURED"))
        printf("measured|%s|%s|%.6g|%.6g|%.6g\n", name, circumstances, expected, tolerance, value);
    check_between(value, expected - tolerance, expected + tolerance, name, file, line);
}

void seed_random(uint64_t seed)
{
    random_state = seed * 0x9e3779b97f4a7c15;
}

/// The high half of Knuth's linear congruential generator for MMIX.
static uint32_t random_bits(void)
{
    random_state = random_state * 6364136223846793005 + 1442695040888963407;
    return (uint32_t)(random_state >> 32);
}

float random_between(float low, float high)
{
    return low + (high - low) * (float)(random_bits() >> 8) * 0x1p-24f;
}

uint32_t random_below(uint32_t count)
{
    return (uint32_t)((uint64_t)random_bits() * count >> 32);
}

void fill_random(float *values, size_t count, float magnitude)
{
    for (size_t i = 0; i < count; i++)
        values[i] = random_between(-magnitude, magnitude);
}
