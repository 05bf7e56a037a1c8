#include "shapes/hull_merge.h"

#include "algebra/dual.h"
#include "rotorwire/limits.h"
#include "shapes/dvec.h"

/// How far from a facet's plane its vertices may lie, relative to the hull's size. The first
/// forgives coordinates that were typed with four digits. Where a surface curves so gently that it
/// makes facets overlap, the next is tried.
static const double FLATNESS[] = {2e-4, 1e-5, 5e-7, 1e-9};

typedef struct simplex {
    const uint32_t *corners;
    double width; ///< its least height: how far its plane can be trusted
} simplex;

typedef struct merger {
    const rw_triangulation *triangulation;
    rw_vector inside;
    double size;
    simplex *simplices; ///< the widest first
    uint32_t simplex_count;
    RW_ARRAY(rw_vector) normals;
    rw_incidence points; ///< a row for each, of its facets
} merger;

rw_vector rw_inner_point(const rw_triangulation *triangulation)
{
    rw_dvec mean = {0};
    for (uint32_t k = 0; k < triangulation->points.count; k++)
        mean = rw_dvec_add_scaled(mean, rw_to_dvec(triangulation->points.items[k]),
                                  1.0 / triangulation->points.count);
    return rw_from_dvec(mean);
}

static rw_dvec offset_of(const merger *m, uint32_t point, rw_vector from)
{
    return rw_dvec_sub(rw_to_dvec(m->triangulation->points.items[point]), rw_to_dvec(from));
}

/// Returns false for a simplex without area.
static bool span_simplex(const merger *m, const uint32_t *corners, rw_span *span)
{
    span->count = 0;
    for (int k = 1; k < RW_DIM; k++)
        if (!rw_span_add(span, offset_of(m, corners[k], m->triangulation->points.items[*corners])))
            return false;
    return true;
}

static int compare_widths(const void *a, const void *b)
{
    const simplex *x = a, *y = b;
    return x->width != y->width ? RW_COMPARE(y->width, x->width)
                                : RW_COMPARE(x->corners, y->corners);
}

static void rank_simplices(merger *m)
{
    const rw_indices *indices = &m->triangulation->simplices;
    m->simplices = rw_allocate(indices->count / RW_DIM * sizeof(simplex));
    for (uint32_t at = 0; at < indices->count; at += RW_DIM) {
        simplex s = {&indices->items[at], INFINITY};
        rw_span span;
        if (!span_simplex(m, s.corners, &span))
            continue;
        for (int k = 0; k < RW_DIM; k++)
            s.width = fmin(s.width, 1 / rw_dvec_length(rw_span_gradient(&span, k)));
        if (s.width > 1e-7 * m->size)
            m->simplices[m->simplex_count++] = s;
    }
    qsort(m->simplices, m->simplex_count, sizeof(simplex), compare_widths);
}

/// The dual of the outer product of a simplex's edges, facing outward.
static rw_dvec normal_of(const merger *m, const uint32_t *corners)
{
    rw_span span;
    span_simplex(m, corners, &span);
    rw_vector edges[RW_DIM - 1];
    for (int k = 0; k < RW_DIM - 1; k++) // scaled, so that no product leaves the range of a float
        edges[k] = rw_from_dvec(rw_dvec_scale(span.edges[k], rw_dvec_length(span.duals[k])));
    rw_dvec normal = rw_to_dvec(rw_normalize(rw_dual_of_wedge(edges)));
    normal = rw_span_reject(&span, rw_span_reject(&span, normal)); // wins back what floats lost
    double outward = rw_dvec_dot(normal, offset_of(m, corners[0], m->inside));
    return rw_dvec_scale(normal, copysign(1 / rw_dvec_length(normal), outward));
}

/// Each simplex that lies in no facet yet starts one, of all the points that are near its plane.
static bool gather_facets(merger *m, double tolerance)
{
    const rw_triangulation *t = m->triangulation;
    uint32_t capacity =
        m->simplex_count < RW_MAX_HULL_FACETS ? m->simplex_count : RW_MAX_HULL_FACETS;
    rw_free(m->points.bits);
    m->points = rw_incidence_make(t->points.count, capacity);
    m->normals.count = 0;
    for (const simplex *s = m->simplices; s < m->simplices + m->simplex_count; s++) {
        if (rw_count_common(&m->points, s->corners, RW_DIM) > 0)
            continue;
        if (m->normals.count == capacity)
            return false;
        rw_dvec normal = normal_of(m, s->corners);
        for (uint32_t k = 0; k < t->points.count; k++)
            if (rw_dvec_dot(normal, offset_of(m, k, t->points.items[*s->corners])) > -tolerance)
                rw_incidence_set(&m->points, k, m->normals.count);
        *rw_append(&m->normals) = rw_from_dvec(normal);
    }
    m->points.columns = m->normals.count;
    return true;
}

static bool facets_overlap(const merger *m, double tolerance)
{
    for (uint32_t k = 0; k < m->simplex_count && m->simplices[k].width > 8 * tolerance; k++)
        if (rw_count_common(&m->points, m->simplices[k].corners, RW_DIM) > 1)
            return true;
    return false;
}

static void keep_true_faces(merger *m, rw_hull_faces *faces)
{
    rw_indices facets = {0}, vertices = {0};
    faces->facets = rw_transpose(&m->points);
    rw_transpose_maximal(&faces->facets, &facets);
    rw_transpose_maximal(&faces->facets, &vertices);
    for (uint32_t k = 0; k < facets.count && k < m->normals.count; k++)
        *rw_append(&faces->normals) = m->normals.items[facets.items[k]];
    for (uint32_t k = 0; k < vertices.count; k++)
        *rw_append(&faces->vertices) = m->triangulation->points.items[vertices.items[k]];
    rw_free(facets.items);
    rw_free(vertices.items);
}

rw_status rw_merge_facets(const rw_triangulation *triangulation, rw_hull_faces *faces,
                          rw_error *error)
{
    *faces = (rw_hull_faces){0};
    merger m = {.triangulation = triangulation, .inside = rw_inner_point(triangulation)};
    for (uint32_t k = 0; k < triangulation->points.count; k++)
        m.size = fmax(m.size, rw_dvec_length(offset_of(&m, k, m.inside)));
    rank_simplices(&m);
    bool fits = true, overlap = true;
    for (size_t k = 0; k < sizeof FLATNESS / sizeof *FLATNESS && fits && overlap; k++) {
        double tolerance = fmin(FLATNESS[k] * m.size, 2e-3 * triangulation->thickness);
        fits = gather_facets(&m, tolerance);
        overlap = facets_overlap(&m, tolerance);
    }
    if (fits)
        keep_true_faces(&m, faces);
    rw_free(m.simplices);
    rw_free(m.normals.items);
    rw_free(m.points.bits);
    return fits && faces->vertices.count <= RW_MAX_HULL_VERTICES
               ? RW_OK
               : rw_refuse_large_hull(fits, error);
}

rw_hull_faces rw_cube_faces(float half_extent)
{
    rw_hull_faces faces = {.facets = rw_incidence_make(2 * RW_DIM, 1 << RW_DIM)};
    for (int facet = 0; facet < 2 * RW_DIM; facet++)
        *rw_append(&faces.normals) = rw_scale(rw_axis(facet / 2), facet % 2 ? 1 : -1);
    for (uint32_t signs = 0; signs < 1 << RW_DIM; signs++) {
        rw_vector *vertex = rw_append(&faces.vertices);
        for (uint32_t i = 0; i < RW_DIM; i++) {
            vertex->c[i] = signs >> i & 1 ? half_extent : -half_extent;
            rw_incidence_set(&faces.facets, 2 * i + (signs >> i & 1), signs);
        }
    }
    return faces;
}

void rw_hull_faces_free(rw_hull_faces *faces)
{
    rw_free(faces->vertices.items);
    rw_free(faces->normals.items);
    rw_free(faces->facets.bits);
}
