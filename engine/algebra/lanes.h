/// The wide form of algebra/real.h, on the vector extensions of GCC and Clang.
#ifndef RW_ALGEBRA_LANES_H
#define RW_ALGEBRA_LANES_H

#include "algebra/four.h"

#include <stdbool.h>
#include <stddef.h>

#if RW_LANES == 8
#include <immintrin.h>
#endif

typedef float rw_real __attribute__((vector_size(4 * RW_LANES)));
typedef uint32_t rw_word __attribute__((vector_size(4 * RW_LANES)));
/// What comparisons give: all ones in a lane where they hold.
typedef int32_t rw_mask __attribute__((vector_size(4 * RW_LANES)));

/// Gives a function a name of its own for each width.
#define RW_IN_LANES__(name, lanes) name##_##lanes
#define RW_IN_LANES_(name, lanes) RW_IN_LANES__(name, lanes)
#define RW_IN_LANES(name) RW_IN_LANES_(name, RW_LANES)

RW_INLINE rw_real rw_splat(float x)
{
    return x - (rw_real){0};
}

RW_INLINE rw_real rw_only_if(rw_mask condition, rw_real x)
{
    return (rw_real)(condition & (rw_mask)x);
}

#if RW_LANES == 1

RW_INLINE rw_real rw_select(rw_mask condition, rw_real yes, rw_real no)
{
    return (rw_real){condition[0] ? yes[0] : no[0]};
}

RW_INLINE bool rw_any(rw_mask condition)
{
    return condition[0] != 0;
}

RW_INLINE rw_real rw_min(rw_real a, rw_real b)
{
    return (rw_real){rw_float_min(a[0], b[0])};
}

RW_INLINE rw_real rw_max(rw_real a, rw_real b)
{
    return (rw_real){rw_float_max(a[0], b[0])};
}

RW_INLINE rw_real rw_sqrt(rw_real x)
{
    return (rw_real){sqrtf(x[0])};
}

RW_INLINE void rw_gather(rw_real *lanes, float *const *rows, int length)
{
    RW_EACH (i, length)
        lanes[i] = (rw_real){rows[0][i]};
}

RW_INLINE void rw_scatter(const rw_real *lanes, float *const *rows, int length)
{
    RW_EACH (i, length)
        rows[0][i] = lanes[i][0];
}

#elif RW_LANES == 8

RW_INLINE rw_real rw_select(rw_mask condition, rw_real yes, rw_real no)
{
    return _mm256_blendv_ps(no, yes, (rw_real)condition);
}

RW_INLINE bool rw_any(rw_mask condition)
{
    return _mm256_movemask_ps((rw_real)condition) != 0;
}

RW_INLINE rw_real rw_min(rw_real a, rw_real b)
{
    return _mm256_min_ps(a, b);
}

RW_INLINE rw_real rw_max(rw_real a, rw_real b)
{
    return _mm256_max_ps(a, b);
}

RW_INLINE rw_real rw_sqrt(rw_real x)
{
    return _mm256_sqrt_ps(x);
}

/// Lanes k, k + 4, ... come from the rows with those numbers, four floats from each.
RW_INLINE rw_real rw_load_quads(float *const *rows, int k, int offset)
{
    return _mm256_loadu2_m128(rows[k + 4] + offset, rows[k] + offset);
}

RW_INLINE void rw_store_quads(float *const *rows, int k, int offset, rw_real quads)
{
    _mm256_storeu2_m128(rows[k + 4] + offset, rows[k] + offset, quads);
}

#define RW_SHUFFLE_QUADS(x, y, a, b, c, d)                                                         \
    __builtin_shufflevector(x, y, a, b, c, d, (a) + 4, (b) + 4, (c) + 4, (d) + 4)

#else

RW_INLINE rw_real rw_select(rw_mask condition, rw_real yes, rw_real no)
{
    return rw_four_select(condition, yes, no);
}

RW_INLINE bool rw_any(rw_mask condition)
{
    return rw_four_bits(condition) != 0;
}

RW_INLINE rw_real rw_min(rw_real a, rw_real b)
{
    return rw_four_min(a, b);
}

RW_INLINE rw_real rw_max(rw_real a, rw_real b)
{
    return rw_four_max(a, b);
}

RW_INLINE rw_real rw_sqrt(rw_real x)
{
    return rw_four_sqrt(x);
}

RW_INLINE rw_real rw_load_quads(float *const *rows, int k, int offset)
{
    return *(const rw_quad *)(rows[k] + offset);
}

RW_INLINE void rw_store_quads(float *const *rows, int k, int offset, rw_real quads)
{
    *(rw_quad *)(rows[k] + offset) = quads;
}

#define RW_SHUFFLE_QUADS __builtin_shufflevector

#endif

#if RW_LANES > 1

/// Transposes each 4 x 4 block of lanes.
RW_INLINE void rw_transpose_quads(rw_real *quads)
{
    enum {
        Y = RW_LANES // the first lane of a shuffle's second argument
    };
    rw_real low01 = RW_SHUFFLE_QUADS(quads[0], quads[1], 0, Y, 1, Y + 1);
    rw_real low23 = RW_SHUFFLE_QUADS(quads[2], quads[3], 0, Y, 1, Y + 1);
    rw_real high01 = RW_SHUFFLE_QUADS(quads[0], quads[1], 2, Y + 2, 3, Y + 3);
    rw_real high23 = RW_SHUFFLE_QUADS(quads[2], quads[3], 2, Y + 2, 3, Y + 3);
    quads[0] = RW_SHUFFLE_QUADS(low01, low23, 0, 1, Y, Y + 1);
    quads[1] = RW_SHUFFLE_QUADS(low01, low23, 2, 3, Y + 2, Y + 3);
    quads[2] = RW_SHUFFLE_QUADS(high01, high23, 0, 1, Y, Y + 1);
    quads[3] = RW_SHUFFLE_QUADS(high01, high23, 2, 3, Y + 2, Y + 3);
}

/// Reads one row of `length` floats, a multiple of four, into each lane.
RW_INLINE void rw_gather(rw_real *lanes, float *const *rows, int length)
{
    RW_EACH (quad, length / 4) {
        rw_real *block = &lanes[(size_t)quad * 4];
        RW_EACH (k, 4)
            block[k] = rw_load_quads(rows, k, 4 * quad);
        rw_transpose_quads(block);
    }
}

RW_INLINE void rw_scatter(const rw_real *lanes, float *const *rows, int length)
{
    RW_EACH (quad, length / 4) {
        rw_real block[4];
        RW_EACH (k, 4)
            block[k] = lanes[4 * quad + k];
        rw_transpose_quads(block);
        RW_EACH (k, 4)
            rw_store_quads(rows, k, 4 * quad, block[k]);
    }
}

#endif

#endif
