/// The dimension of this compilation, RW_DIM, and the sizes and loops that follow from it.
///
/// Include this before any public header: it gives every function a name of its own in each
/// dimension, so that all of them can share a program.
#ifndef RW_ALGEBRA_DIMENSION_H
#define RW_ALGEBRA_DIMENSION_H

#define RW_PASTE_(name, dimension) name##_##dimension##d
#define RW_PASTE(name, dimension) RW_PASTE_(name, dimension)
#define RW_IN_THIS_DIMENSION(name) RW_PASTE(name, RW_DIM)
#include "generated/names.h"

enum {
    RW_PLANES = RW_DIM * (RW_DIM - 1) / 2,
    RW_EVEN_BLADES = 1 << (RW_DIM - 1),
};

#ifdef RW_KEEP_LOOPS // unrolled code takes minutes to instrument
#define RW_UNROLL
#define RW_INLINE static inline
#else
#define RW_UNROLL _Pragma("GCC unroll 32")
#define RW_INLINE static inline __attribute__((always_inline))
#endif

/// A loop of fixed length, which the compiler writes out.
#define RW_EACH(i, count) RW_UNROLL for (int i = 0; (i) < (count); (i)++)
#define RW_EACH_AXIS(i) RW_EACH (i, RW_DIM)
#define RW_EACH_PLANE(p) RW_EACH (p, RW_PLANES)

/// The plane of two different axes. The planes go e12, e13, e23, e14, ...
RW_INLINE int rw_plane_of(int i, int j)
{
    return i < j ? j * (j - 1) / 2 + i : i * (i - 1) / 2 + j;
}

RW_INLINE int rw_high_axis(int plane)
{
    static const unsigned char axes[] = {1, 2, 2, 3, 3, 3, 4, 4, 4, 4, 5, 5, 5, 5,
                                         5, 6, 6, 6, 6, 6, 6, 7, 7, 7, 7, 7, 7, 7};
    return axes[plane];
}

RW_INLINE int rw_low_axis(int plane)
{
    return plane - rw_plane_of(0, rw_high_axis(plane));
}

enum {
    /// The most points in a contact: the corners of a facet of a box, while they are worth their
    /// cost.
    RW_MAX_POINTS = RW_EVEN_BLADES < 32 ? RW_EVEN_BLADES : 32,
};

#endif
