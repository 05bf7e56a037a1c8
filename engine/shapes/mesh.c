#include "shapes/mesh.h"

#include "core/hash.h"
#include "core/map.h"
#include "shapes/adjacency.h"
#include "shapes/precise.h"

static void add_simplex(rw_mesh *mesh, const uint32_t *corners)
{
    const rw_vector *points = mesh->points.items;
    rw_dvec base = rw_to_dvec(points[corners[0]]);
    rw_span span;
    span.count = 0;
    for (int k = 1; k < RW_DIM; k++)
        if (!rw_span_add(&span, rw_dvec_sub(rw_to_dvec(points[corners[k]]), base)))
            return;
    for (int k = 0; k < span.count; k++) // at least a micrometre wide
        if (!(rw_dvec_length(span.duals[k]) < 1e6))
            return;
    rw_vector normal = rw_from_dvec(rw_span_normal(&span));
    rw_simplex simplex = {.plane = {normal, rw_dot(normal, points[corners[0]])}};
    for (int k = 0; k < RW_DIM; k++) {
        *rw_append(&mesh->corners) = corners[k];
        rw_vector outward = rw_negate(rw_normalize(rw_from_dvec(rw_span_gradient(&span, k))));
        simplex.sides[k] = (rw_hyperplane){outward, rw_dot(outward, points[corners[k == 0]])};
    }
    *rw_append(&mesh->simplices) = simplex;
}

/// Many files repeat a point for each simplex that has it, which would hide their neighbours.
static void add_welded(rw_mesh *mesh, const rw_shape_def *def)
{
    rw_map by_hash = {0};
    for (uint32_t s = 0; s < def->mesh.simplex_count; s++) {
        uint32_t corners[RW_DIM];
        for (int k = 0; k < RW_DIM; k++) {
            size_t index = def->mesh.simplices[(size_t)s * RW_DIM + k];
            rw_vector point = rw_vector_from(&def->mesh.points[index * RW_DIM]);
            uint64_t hash = rw_hash_floats(0, &point, sizeof point);
            corners[k] = rw_map_get(&by_hash, hash);
            if (corners[k] == RW_NONE) {
                rw_map_set(&by_hash, hash, corners[k] = mesh->points.count);
                *rw_append(&mesh->points) = point;
            }
        }
        add_simplex(mesh, corners);
    }
    rw_map_free(&by_hash);
}

/// Kuhn's triangulation of a cell: a simplex for each order in which a path can step along the
/// axes. `taken` has a bit for each that this path has stepped along.
static void add_paths(rw_mesh *mesh, const uint32_t *strides, uint32_t *path, int length,
                      unsigned taken)
{
    if (length == RW_DIM) {
        add_simplex(mesh, path);
        return;
    }
    for (int k = 0; k < RW_DIM - 1; k++) {
        if (!(taken >> k & 1)) {
            path[length] = path[length - 1] + strides[k];
            add_paths(mesh, strides, path, length + 1, taken | 1U << k);
        }
    }
}

static void add_grid(rw_mesh *mesh, const rw_shape_def *def)
{
    const uint32_t *counts = def->height_field.counts;
    uint32_t strides[RW_DIM] = {1};
    for (int k = 0; k < RW_DIM - 1; k++)
        strides[k + 1] = strides[k] * counts[k];
    for (uint32_t sample = 0; sample < strides[RW_DIM - 1]; sample++) {
        rw_vector *point = rw_append(&mesh->points);
        point->c[1] = def->height_field.heights[sample];
        for (int k = 0; k < RW_DIM - 1; k++) {
            uint32_t step = sample / strides[k] % counts[k];
            point->c[k + (k > 0)] =
                ((float)step - 0.5f * (float)(counts[k] - 1)) * def->height_field.spacing[k];
        }
    }
    for (uint32_t sample = 0; sample < strides[RW_DIM - 1]; sample++) {
        bool starts_a_cell = true;
        for (int k = 0; k < RW_DIM - 1; k++)
            starts_a_cell &= sample / strides[k] % counts[k] + 1 < counts[k];
        if (starts_a_cell)
            add_paths(mesh, strides, (uint32_t[RW_DIM]){sample}, 1, 0);
    }
}

rw_mesh *rw_mesh_make(const rw_shape_def *def)
{
    rw_mesh *mesh = rw_allocate(sizeof *mesh);
    if (def->kind == RW_MESH)
        add_welded(mesh, def);
    else
        add_grid(mesh, def);
    rw_find_adjacency(mesh);
    return mesh;
}

void rw_mesh_free(rw_mesh *mesh)
{
    if (!mesh)
        return;
    free(mesh->points.items);
    free(mesh->corners.items);
    free(mesh->simplices.items);
    free(mesh->stars);
    free(mesh->star_starts);
    free(mesh);
}
