#include "shapes/adjacency.h"

#include "core/map.h"

/// The steepest slope between two simplices of a smooth surface.
static const float SMOOTH = 0.35f;

/// A slope that is more than rounding.
static const float LEVEL = 1e-5f;

/// What the simplices around a point have in common.
typedef struct summary {
    rw_vector normal; ///< their mean
    float spread;     ///< the steepest slope of one against that
    float width;      ///< how far they reach at least
    uint32_t open;    ///< how many of their sides lack a smooth neighbour
} summary;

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
    if (!(fabsf(rise) < SMOOTH * run))
        return false;
    simplex->ridge_slopes[k] = fabsf(rise) > LEVEL ? -rise / run : 0;
    simplex->owned |= (uint32_t)(side < other) << k;
    return true;
}

static void count_open(const rw_mesh *mesh, uint32_t side, int change, summary *summaries)
{
    const uint32_t *corners = rw_simplex_indices(mesh, side / RW_DIM);
    for (uint32_t k = 0; k < RW_DIM; k++)
        summaries[corners[k]].open += k == side % RW_DIM ? 0 : (uint32_t)change;
}

static void join_sides(rw_mesh *mesh, summary *summaries)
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

static void summarize(const rw_mesh *mesh, uint32_t point, summary *own)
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
        own->spread = rw_max(own->spread,
                             slope_between(mesh->simplices.items[*star].plane.normal, own->normal));
}

static void judge_simplex(rw_mesh *mesh, uint32_t index, const summary *summaries)
{
    rw_simplex *simplex = &mesh->simplices.items[index];
    float width = INFINITY;
    RW_EACH (k, RW_DIM) {
        const summary *around = &summaries[rw_simplex_indices(mesh, index)[k]];
        float spread = around->spread + slope_between(simplex->plane.normal, around->normal);
        simplex->max_slope = rw_max(simplex->max_slope, around->open > 0 ? INFINITY : spread);
        width = rw_min(width, around->width);
    }
    simplex->max_slope = simplex->max_slope < SMOOTH ? simplex->max_slope : INFINITY;
    simplex->side_margin = width / sharpness_of(mesh, index);
}

void rw_find_adjacency(rw_mesh *mesh)
{
    find_stars(mesh);
    summary *summaries = rw_allocate(mesh->points.count * sizeof *summaries);
    join_sides(mesh, summaries);
    for (uint32_t point = 0; point < mesh->points.count; point++)
        summarize(mesh, point, &summaries[point]);
    for (uint32_t k = 0; k < mesh->simplices.count; k++)
        judge_simplex(mesh, k, summaries);
    free(summaries);
}
