/// Symmetric linear maps, of vectors and of bivectors.
#ifndef RW_ALGEBRA_TENSOR_H
#define RW_ALGEBRA_TENSOR_H

#include "algebra/bivector.h"
#include "core/symmetric.h"

/// Maps vectors to vectors.
typedef struct rw_tensor {
    rw_real c[RW_TRIANGLE(RW_DIM)];
} rw_tensor;

/// Maps bivectors to bivectors: an inertia, or its inverse.
typedef struct rw_inertia {
    rw_real c[RW_TRIANGLE(RW_PLANES)];
} rw_inertia;

/// Entry (a, b) of either.
#define RW_ENTRY(map, a, b) ((map)->c[rw_symmetric_index((size_t)(a), (size_t)(b))])

RW_INLINE rw_vector rw_tensor_apply(const rw_tensor *tensor, rw_vector v)
{
    rw_vector image;
    RW_EACH_AXIS (i) {
        image.c[i] = RW_ENTRY(tensor, i, 0) * v.c[0];
        RW_EACH (j, RW_DIM - 1)
            image.c[i] += RW_ENTRY(tensor, i, j + 1) * v.c[j + 1];
    }
    return image;
}

RW_INLINE rw_tensor rw_tensor_add(rw_tensor a, rw_tensor b)
{
    RW_EACH (i, RW_TRIANGLE(RW_DIM))
        a.c[i] += b.c[i];
    return a;
}

RW_INLINE rw_real rw_tensor_trace(const rw_tensor *tensor)
{
    rw_real trace = tensor->c[0];
    RW_EACH (i, RW_DIM - 1)
        trace += RW_ENTRY(tensor, i + 1, i + 1);
    return trace;
}

RW_INLINE rw_bivector rw_inertia_apply(const rw_inertia *inertia, rw_bivector b)
{
    rw_bivector image;
    RW_EACH_PLANE (p) {
        image.c[p] = RW_ENTRY(inertia, p, 0) * b.c[0];
        RW_EACH (q, RW_PLANES - 1)
            image.c[p] += RW_ENTRY(inertia, p, q + 1) * b.c[q + 1];
    }
    return image;
}

RW_INLINE rw_real rw_inertia_trace(const rw_inertia *inertia)
{
    rw_real trace = inertia->c[0];
    RW_EACH (p, RW_PLANES - 1)
        trace += RW_ENTRY(inertia, p + 1, p + 1);
    return trace;
}

/// The map P -> r . M(r ^ P). With M the inverse inertia, it is the velocity that an impulse P at
/// r gives that point by turning the body.
RW_INLINE rw_tensor rw_inertia_at(const rw_inertia *inertia, rw_vector r)
{
    rw_tensor tensor;
    RW_EACH_AXIS (j) {
        rw_bivector image = {0}; // of r ^ e_j, which lies in only n - 1 planes
        RW_EACH_AXIS (k)
            if (k != j)
                RW_EACH_PLANE (p)
                    image.c[p] +=
                        RW_ENTRY(inertia, p, rw_plane_of(k, j)) * (k < j ? r.c[k] : -r.c[k]);
        rw_vector column = rw_contract(r, image);
        RW_EACH_AXIS (i)
            if (i <= j)
                RW_ENTRY(&tensor, i, j) = column.c[i];
    }
    return tensor;
}

#endif
