/// The number that vectors and bivectors are made of: a float, or in a file compiled with RW_LANES
/// that many floats side by side. Every operation gives the same bits in either form.
#ifndef RW_ALGEBRA_REAL_H
#define RW_ALGEBRA_REAL_H

#include "algebra/dimension.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// For these GCC often makes a branch, which the data mispredict, in place of the one instruction.
#if defined __x86_64__ && !defined __AVX__ && !defined __clang__

RW_INLINE float rw_float_min(float a, float b)
{
    __asm__("minss %1, %0" : "+x"(a) : "xm"(b));
    return a;
}

RW_INLINE float rw_float_max(float a, float b)
{
    __asm__("maxss %1, %0" : "+x"(a) : "xm"(b));
    return a;
}

#else

RW_INLINE float rw_float_min(float a, float b)
{
    return a < b ? a : b;
}

RW_INLINE float rw_float_max(float a, float b)
{
    return a > b ? a : b;
}

#endif

#ifdef RW_LANES
#include "algebra/lanes.h"
#else

typedef float rw_real;
typedef uint32_t rw_word;
typedef int rw_mask;

#define RW_IN_LANES(name) name

RW_INLINE bool rw_any(rw_mask condition)
{
    return condition;
}

RW_INLINE float rw_splat(float x)
{
    return x;
}

RW_INLINE float rw_select(rw_mask condition, float yes, float no)
{
    return condition ? yes : no;
}

RW_INLINE float rw_only_if(rw_mask condition, float x)
{
    return condition ? x : 0;
}

RW_INLINE float rw_min(float a, float b)
{
    return rw_float_min(a, b);
}

RW_INLINE float rw_max(float a, float b)
{
    return rw_float_max(a, b);
}

RW_INLINE float rw_sqrt(float x)
{
    return sqrtf(x);
}

#endif

RW_INLINE rw_real rw_abs(rw_real x)
{
    return rw_max(x, -x);
}

RW_INLINE rw_real rw_clamp(rw_real x, rw_real low, rw_real high)
{
    return rw_min(rw_max(x, low), high);
}

#endif
