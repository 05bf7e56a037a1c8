#include "shapes/dvec.h"

// Greville's update of a pseudoinverse.
bool rw_span_add(rw_span *span, rw_dvec edge)
{
    double whole = rw_dvec_dot(edge, edge);
    rw_dvec rise = rw_span_reject(span, edge);
    if (rw_dvec_dot(rise, rise) < 1e-4 * whole) // what is left is partly rounding
        rise = rw_span_reject(span, rise);
    double square = rw_dvec_dot(rise, rise);
    if (span->count == RW_DIM || !(square > 1e-20 * whole))
        return false;
    rw_dvec dual = rw_dvec_scale(rise, 1 / square);
    for (int k = 0; k < span->count; k++)
        span->duals[k] =
            rw_dvec_add_scaled(span->duals[k], dual, -rw_dvec_dot(edge, span->duals[k]));
    span->edges[span->count] = edge;
    span->basis[span->count] = rw_dvec_scale(rise, 1 / sqrt(square));
    span->duals[span->count++] = dual;
    return true;
}

rw_dvec rw_span_gradient(const rw_span *span, int corner)
{
    if (corner > 0)
        return span->duals[corner - 1];
    rw_dvec gradient = {0};
    for (int k = 0; k < span->count; k++)
        gradient = rw_dvec_sub(gradient, span->duals[k]);
    return gradient;
}

rw_dvec rw_span_normal(const rw_span *span)
{
    rw_dvec best = {0};
    for (int i = 0; i < RW_DIM; i++) {
        rw_dvec rest = rw_span_reject(span, rw_to_dvec(rw_axis((i + 1) % RW_DIM)));
        if (rw_dvec_dot(rest, rest) > rw_dvec_dot(best, best))
            best = rest;
    }
    best = rw_span_reject(span, best);
    return rw_dvec_scale(best, 1 / rw_dvec_length(best));
}
