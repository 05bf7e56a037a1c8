#include "shapes/triangulation.h"

#include <libqhull_r/qhull_ra.h>

#include "core/check.h"
#include "rotorwire/limits.h"
#include "shapes/dvec.h"

/// Flat facets come in many simplices, and with points that are no vertices.
enum {
    MAX_POINTS = 2 * RW_MAX_HULL_VERTICES,
    MAX_SIMPLICES = 8 * RW_MAX_HULL_FACETS,
};

rw_status rw_refuse_large_hull(bool vertices, rw_error *error)
{
    return rw_fail(
        error, RW_INVALID, "hull.points", "must make a hull of at most %d %s; give fewer points",
        vertices ? RW_MAX_HULL_VERTICES : RW_MAX_HULL_FACETS, vertices ? "vertices" : "facets");
}

/// Spans the points with one farthest point after another, and writes the last one's height.
static rw_status check_thickness(const rw_dvec *points, uint32_t count, float *thickness,
                                 rw_error *error)
{
    rw_span span = {0};
    double least = RW_MIN_SIZE;
    while (span.count < RW_DIM) {
        double height = 0;
        uint32_t farthest = 0;
        for (uint32_t k = 0; k < count; k++) {
            double distance = rw_dvec_length(rw_span_reject(&span, points[k]));
            if (distance > height) {
                height = distance;
                farthest = k;
            }
        }
        if (height < least || !rw_span_add(&span, points[farthest]))
            return rw_fail(
                error, RW_INVALID, "hull.points",
                "must not lie flat, but span only %d of the %d dimensions, to within %.3g m",
                span.count, RW_DIM, least);
        least = fmax(least, 1e-5 * height);
        *thickness = (float)(2 * height);
    }
    return RW_OK;
}

static int compare_simplices(const void *a, const void *b)
{
    int order = 0;
    for (int k = 0; k < RW_DIM && order == 0; k++)
        order = RW_COMPARE(((const uint32_t *)a)[k], ((const uint32_t *)b)[k]);
    return order;
}

/// Reads Qhull's result in an order that does not depend on how it got there.
static void read_result(qhT *qh, const float *points, uint32_t count, rw_triangulation *result)
{
    uint32_t *renumbered = rw_allocate(count * sizeof *renumbered);
    vertexT *vertex, **vertexp;
    facetT *facet;
    FORALLvertices
        renumbered[qh_pointid(qh, vertex->point)] = 1;
    for (uint32_t k = 0; k < count; k++) {
        if (renumbered[k]) {
            renumbered[k] = result->points.count;
            *rw_append(&result->points) = rw_vector_from(&points[(size_t)k * RW_DIM]);
        }
    }
    rw_indices *indices = &result->simplices;
    FORALLfacets {
        FOREACHvertex_ (facet->vertices)
            *rw_append(indices) = renumbered[qh_pointid(qh, vertex->point)];
        qsort(indices->items + indices->count - RW_DIM, RW_DIM, sizeof(uint32_t),
              rw_compare_indices);
    }
    qsort(indices->items, indices->count / RW_DIM, RW_DIM * sizeof(uint32_t), compare_simplices);
    rw_free(renumbered);
}

/// Lets Qhull add at most `steps` vertices, and leaves `result` empty if those were not enough.
static rw_status run_qhull(const float *points, rw_dvec *centred, uint32_t count, int steps,
                           rw_triangulation *result, rw_error *error)
{
    // Joggling, by about 1e-11 of the size and from a fixed seed, leaves no degenerate case.
    char options[32], messages[256] = "";
    (void)snprintf(options, sizeof options, "qhull QJ Q5 Q8 Pp TA%d", steps);
    FILE *log = fmemopen(messages, sizeof messages - 1, "w");
    qhT *qh = rw_allocate(sizeof *qh);
    qh_zero(qh, log);
    int failure = qh_new_qhull(qh, RW_DIM, (int)count, centred->c, False, options, NULL, log);
    rw_status status = RW_OK;
    if (failure)
        status = rw_fail(error, RW_INVALID, "hull.points", "Qhull failed with error %d", failure);
    else if (qh->num_vertices > MAX_POINTS || qh->num_facets > MAX_SIMPLICES)
        status = rw_refuse_large_hull(qh->num_vertices > MAX_POINTS, error);
    else if (qh->num_vertices < RW_DIM + steps)
        read_result(qh, points, count, result);
    int pieces_left, bytes_left;
    qh_freeqhull(qh, !qh_ALL);
    qh_memfreeshort(qh, &pieces_left, &bytes_left);
    rw_free(qh);
    if (log)
        (void)fclose(log);
    return status;
}

rw_status rw_triangulate(const float *points, uint32_t count, rw_triangulation *triangulation,
                         rw_error *error)
{
    *triangulation = (rw_triangulation){0};
    rw_dvec *centred = rw_allocate(count * sizeof *centred);
    for (uint32_t k = 0; k < count; k++)
        centred[k] = rw_dvec_sub(rw_to_dvec(rw_vector_from(&points[(size_t)k * RW_DIM])),
                                 rw_to_dvec(rw_vector_from(points)));
    rw_status status = check_thickness(centred, count, &triangulation->thickness, error);
    // Facets can grow as the (n / 2)th power of the vertices, so those are let in by stages.
    for (int steps = RW_DIM < 4 ? MAX_POINTS + 1 : 512 >> RW_DIM;
         status == RW_OK && triangulation->points.count == 0; steps += 1 + 3 * steps / RW_DIM)
        status = run_qhull(points, centred, count, steps, triangulation, error);
    rw_free(centred);
    return status;
}

void rw_triangulation_free(rw_triangulation *triangulation)
{
    rw_free(triangulation->points.items);
    rw_free(triangulation->simplices.items);
}
