/// Four floats side by side, on the vector extensions of GCC and Clang. Every processor that the
/// engine runs on has them.
#ifndef RW_ALGEBRA_FOUR_H
#define RW_ALGEBRA_FOUR_H

#include "algebra/dimension.h"

#include <math.h>
#include <stdint.h>

typedef float rw_four __attribute__((vector_size(16)));
/// What comparisons give: all ones where they hold.
typedef int32_t rw_four_mask __attribute__((vector_size(16)));
/// Four floats of one row in memory.
typedef float rw_quad __attribute__((vector_size(16), aligned(4), may_alias));

RW_INLINE rw_four rw_four_select(rw_four_mask condition, rw_four yes, rw_four no)
{
    return (rw_four)((condition & (rw_four_mask)yes) | (~condition & (rw_four_mask)no));
}

#if defined __SSE__

#include <xmmintrin.h>

RW_INLINE uint32_t rw_four_bits(rw_four_mask condition)
{
    return (uint32_t)_mm_movemask_ps((rw_four)condition);
}

RW_INLINE rw_four rw_four_min(rw_four a, rw_four b)
{
    return _mm_min_ps(a, b);
}

RW_INLINE rw_four rw_four_max(rw_four a, rw_four b)
{
    return _mm_max_ps(a, b);
}

RW_INLINE rw_four rw_four_sqrt(rw_four x)
{
    return _mm_sqrt_ps(x);
}

#elif defined __wasm_simd128__

#include <wasm_simd128.h>

RW_INLINE uint32_t rw_four_bits(rw_four_mask condition)
{
    return wasm_i32x4_bitmask(condition);
}

// In this order they treat zeros and NaN as the comparisons below do.

RW_INLINE rw_four rw_four_min(rw_four a, rw_four b)
{
    return (rw_four)wasm_f32x4_pmin((v128_t)b, (v128_t)a);
}

RW_INLINE rw_four rw_four_max(rw_four a, rw_four b)
{
    return (rw_four)wasm_f32x4_pmax((v128_t)b, (v128_t)a);
}

RW_INLINE rw_four rw_four_sqrt(rw_four x)
{
    return (rw_four)wasm_f32x4_sqrt((v128_t)x);
}

#else

RW_INLINE uint32_t rw_four_bits(rw_four_mask condition)
{
    return (condition[0] & 1) | (condition[1] & 2) | (condition[2] & 4) | (condition[3] & 8);
}

RW_INLINE rw_four rw_four_min(rw_four a, rw_four b)
{
    return rw_four_select(a < b, a, b);
}

RW_INLINE rw_four rw_four_max(rw_four a, rw_four b)
{
    return rw_four_select(a > b, a, b);
}

RW_INLINE rw_four rw_four_sqrt(rw_four x)
{
    return (rw_four){sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3])};
}

#endif

RW_INLINE float rw_least_of(rw_four x)
{
    x = rw_four_min(x, __builtin_shufflevector(x, x, 1, 0, 3, 2));
    return rw_four_min(x, __builtin_shufflevector(x, x, 2, 3, 0, 1))[0];
}

RW_INLINE float rw_greatest_of(rw_four x)
{
    x = rw_four_max(x, __builtin_shufflevector(x, x, 1, 0, 3, 2));
    return rw_four_max(x, __builtin_shufflevector(x, x, 2, 3, 0, 1))[0];
}

#endif
