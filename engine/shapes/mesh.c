#include "shapes/mesh.h"

#include "core/hash.h"
#include "core/map.h"
#include "shapes/dvec.h"

/// The steepest slope between two simplices of a smooth surface.
static const float MAX_SMOOTH_SLOPE = 0.35f;

/// A slope that is more than rounding.
static const float MIN_SLOPE = 1e-5f;

/// What the simplices around a point have in common.
typedef struct star_summary {
    rw_vector normal; ///< their mean
    float slope;      ///< the steepest slope of one against that
    float width;      ///< how far they reach at least
    uint32_t open;    ///< how many of their sides lack a smooth neighbour
} star_summary;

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

static void find_stars(rw_mesh *mesh)
{
    uint32_t *starts = mesh->star_starts = rw_allocate((mesh->points.count + 1) * sizeof *starts);
    mesh->stars = rw_allocate((mesh->corners.count + 1) * sizeof *mesh->stars);
    for (uint32_t k = 0; k < mesh->corners.count; k++)
        starts[mesh->corners.items[k]]++;
    for (uint32_t point = 0; point < mesh->points.count; point++)
        starts[point + 1] += starts[point];
    for (uint32_t k = mesh->corners.count; k-- > 0;)
        mesh->stars[--starts[mesh->corners.items[k]]] = k / RW_DIM;
}

/// A side is named by the place in rw_mesh.corners of the corner opposite it.
static uint64_t key_of_side(const rw_mesh *mesh, uint32_t side)
{
    uint64_t key = 0;
    const uint32_t *corners = rw_simplex_indices(mesh, side / RW_DIM);
    for (uint32_t k = 0; k < RW_DIM; k++) {
        uint64_t mixed = (corners[k] + 1ULL) * 0x9e3779b97f4a7c15;
        key += k == side % RW_DIM ? 0 : (mixed ^ mixed >> 29) * mixed;
    }
    return key;
}

/// Notes how the surface goes on past a side. Returns whether it does so smoothly.
static bool join(rw_mesh *mesh, uint32_t side, uint32_t other)
{
    rw_simplex *simplex = &mesh->simplices.items[side / RW_DIM];
    uint32_t k = side % RW_DIM;
    rw_vector onward =
        rw_negate(mesh->simplices.items[other / RW_DIM].sides[other % RW_DIM].normal);
    float rise = rw_dot(onward, simplex->plane.normal);
    float run = rw_dot(onward, simplex->sides[k].normal);
    if (!(fabsf(rise) < MAX_SMOOTH_SLOPE * run))
        return false;
    simplex->ridge_slopes[k] = fabsf(rise) > MIN_SLOPE ? -rise / run : 0;
    simplex->owned |= (uint32_t)(side < other) << k;
    return true;
}

static void count_open(const rw_mesh *mesh, uint32_t side, int change, star_summary *summaries)
{
    const uint32_t *corners = rw_simplex_indices(mesh, side / RW_DIM);
    for (uint32_t k = 0; k < RW_DIM; k++)
        summaries[corners[k]].open += k == side % RW_DIM ? 0 : (uint32_t)change;
}

static void join_sides(rw_mesh *mesh, star_summary *summaries)
{
    rw_map waiting = {0};
    for (uint32_t side = 0; side < mesh->corners.count; side++) {
        uint64_t key = key_of_side(mesh, side);
        uint32_t other = rw_map_get(&waiting, key);
        if (other == RW_NONE)
            rw_map_set(&waiting, key, side);
        else
            rw_map_remove(&waiting, key);
        bool is_smooth = other != RW_NONE && join(mesh, side, other) && join(mesh, other, side);
        count_open(mesh, side, is_smooth ? -1 : 1, summaries);
    }
    rw_map_free(&waiting);
}

static float slope_between(rw_vector a, rw_vector b)
{
    return rw_length(rw_reject(a, b)) / rw_max(fabsf(rw_dot(a, b)), 1e-6f);
}

/// How far a corner is from the side opposite it.
static float altitude_of(const rw_mesh *mesh, uint32_t simplex, int corner)
{
    const rw_hyperplane *side = &mesh->simplices.items[simplex].sides[corner];
    return rw_max(-rw_height_over(side, rw_simplex_corner(mesh, simplex, corner)), 1e-9f);
}

/// The most that a corner moves out for each metre that the sides do.
static float sharpness_of(const rw_mesh *mesh, uint32_t simplex)
{
    rw_vector base = rw_simplex_corner(mesh, simplex, 0), sum = {0};
    float total = 0, sharpness = 0; // the first is one over the inner radius
    RW_EACH (k, RW_DIM) {
        float weight = 1 / altitude_of(mesh, simplex, k);
        sum = rw_add_scaled(sum, rw_sub(rw_simplex_corner(mesh, simplex, k), base), weight);
        total += weight;
    }
    RW_EACH (k, RW_DIM) {
        rw_vector corner = rw_sub(rw_simplex_corner(mesh, simplex, k), base);
        sharpness = rw_max(sharpness, rw_length(rw_sub(rw_scale(corner, total), sum)));
    }
    return sharpness;
}

static void summarize(const rw_mesh *mesh, uint32_t point, star_summary *own)
{
    const uint32_t *first = &mesh->stars[mesh->star_starts[point]];
    const uint32_t *end = &mesh->stars[mesh->star_starts[point + 1]];
    own->width = INFINITY;
    for (const uint32_t *star = first; star < end; star++) {
        rw_vector normal = mesh->simplices.items[*star].plane.normal;
        own->normal = rw_add_scaled(own->normal, normal, rw_dot(own->normal, normal) < 0 ? -1 : 1);
        RW_EACH (k, RW_DIM)
            if (rw_simplex_indices(mesh, *star)[k] == point)
                own->width = rw_min(own->width, altitude_of(mesh, *star, k));
    }
    own->normal = rw_normalize(own->normal);
    for (const uint32_t *star = first; star < end; star++)
        own->slope = rw_max(own->slope,
                            slope_between(mesh->simplices.items[*star].plane.normal, own->normal));
}

static void set_smoothness(rw_mesh *mesh, uint32_t index, const star_summary *summaries)
{
    rw_simplex *simplex = &mesh->simplices.items[index];
    float width = INFINITY;
    RW_EACH (k, RW_DIM) {
        const star_summary *around = &summaries[rw_simplex_indices(mesh, index)[k]];
        float slope = around->slope + slope_between(simplex->plane.normal, around->normal);
        simplex->max_slope = rw_max(simplex->max_slope, around->open > 0 ? INFINITY : slope);
        width = rw_min(width, around->width);
    }
    simplex->max_slope = simplex->max_slope < MAX_SMOOTH_SLOPE ? simplex->max_slope : INFINITY;
    simplex->side_margin = width / sharpness_of(mesh, index);
}

/// Gives a mesh its stars, and its simplices all but their planes.
static void find_adjacency(rw_mesh *mesh)
{
    find_stars(mesh);
    star_summary *summaries = rw_allocate(mesh->points.count * sizeof *summaries);
    join_sides(mesh, summaries);
    for (uint32_t point = 0; point < mesh->points.count; point++)
        summarize(mesh, point, &summaries[point]);
    for (uint32_t k = 0; k < mesh->simplices.count; k++)
        set_smoothness(mesh, k, summaries);
    rw_free(summaries);
}

rw_mesh *rw_mesh_make(const rw_shape_def *def)
{
    rw_mesh *mesh = rw_allocate(sizeof *mesh);
    if (def->kind == RW_MESH)
        add_welded(mesh, def);
    else
        add_grid(mesh, def);
    find_adjacency(mesh);
    return mesh;
}

void rw_mesh_free(rw_mesh *mesh)
{
    if (!mesh)
        return;
    rw_free(mesh->points.items);
    rw_free(mesh->corners.items);
    rw_free(mesh->simplices.items);
    rw_free(mesh->stars);
    rw_free(mesh->star_starts);
    rw_free(mesh);
}
