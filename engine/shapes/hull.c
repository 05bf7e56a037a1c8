#include "shapes/hull.h"

#include "shapes/reduce_points.h"

static float farthest_along(rw_vector direction, const rw_vector *points, uint32_t count)
{
    float farthest = -INFINITY;
    for (uint32_t k = 0; k < count; k++)
        farthest = rw_max(farthest, rw_dot(direction, points[k]));
    return farthest;
}

/// Writes item `index` of a list of blocks, and the rest of its block after it.
static void set_in_blocks(rw_hull_block *blocks, uint32_t index, rw_vector v, float offset)
{
    for (uint32_t lane = index % 4; lane < 4; lane++) {
        for (int i = 0; i < RW_DIM; i++)
            blocks[index / 4].c[i][lane] = v.c[i];
        blocks[index / 4].offset[lane] = offset;
    }
}

static rw_polyhedron make_outline(const rw_hull_faces *faces, const rw_incidence *by_vertex)
{
    uint32_t vertex_count = faces->vertices.count, facet_count = faces->normals.count;
    float *offsets = rw_allocate(facet_count * sizeof *offsets);
    rw_indices starts = {0}, members = {0}, edges = {0};
    rw_reserve(&members, RW_DIM * facet_count + 1);
    for (uint32_t f = 0; f < facet_count; f++) {
        offsets[f] = farthest_along(faces->normals.items[f], faces->vertices.items, vertex_count);
        *rw_append(&starts) = members.count;
        for (uint32_t v = 0; v < vertex_count; v++)
            if (rw_incident(&faces->facets, f, v))
                *rw_append(&members) = v;
    }
    *rw_append(&starts) = members.count;
    rw_list_adjacent(by_vertex, &faces->facets, &edges);
    return (rw_polyhedron){
        .vertex_count = vertex_count,
        .facet_count = facet_count,
        .edge_count = edges.count / 2,
        .vertices = rw_copy(faces->vertices.items, vertex_count * sizeof(rw_vector)),
        .normals = rw_copy(faces->normals.items, facet_count * sizeof(rw_vector)),
        .offsets = offsets,
        .facet_starts = starts.items,
        .facet_vertices = members.items,
        .edges = edges.items,
    };
}

/// Leaves the sides to be added, for which it makes room.
static void start_facet(rw_hull *hull, uint32_t f, rw_vector normal, uint32_t side_count)
{
    const uint32_t *starts = hull->outline.facet_starts;
    uint32_t count = starts[f + 1] - starts[f];
    rw_facet *facet = &hull->facets[f];
    *facet = (rw_facet){
        .plane = {normal, rw_dot(normal, hull->vertices[rw_farthest_vertex(hull, normal)])},
        .rank = RW_DIM - 1,
        .corner_count = (int)count,
        .corners = rw_allocate(count * sizeof(rw_vector)),
        .corner_sides = rw_allocate(count * sizeof(uint32_t)),
        .sides = rw_allocate((side_count + 1) * sizeof(rw_hyperplane)),
    };
    for (uint32_t k = 0; k < count; k++)
        facet->corners[k] = hull->vertices[hull->outline.facet_vertices[starts[f] + k]];
    set_in_blocks(hull->facet_blocks, f, normal, facet->plane.offset);
    hull->inner_radius = rw_min(hull->inner_radius, facet->plane.offset);
}

static void add_side(rw_hull *hull, const rw_hull_faces *faces, uint32_t f, uint32_t neighbour)
{
    rw_facet *facet = &hull->facets[f];
    rw_vector own = facet->plane.normal, other = hull->facets[neighbour].plane.normal;
    // The difference keeps its digits where the two are nearly parallel.
    rw_vector outward = rw_add_scaled(other, own, rw_dot(own, other) > 0 ? -1 : 1);
    outward = rw_normalize(rw_reject(outward, own));
    facet->sides[facet->side_count] = (rw_hyperplane){
        outward, farthest_along(outward, facet->corners, (uint32_t)facet->corner_count)};
    const uint32_t *vertices = &hull->outline.facet_vertices[hull->outline.facet_starts[f]];
    for (int k = 0; k < facet->corner_count; k++)
        if (rw_incident(&faces->facets, neighbour, vertices[k]))
            facet->corner_sides[k] |= 1U << facet->side_count % RW_MAX_SIDES;
    facet->side_count++;
}

/// Writes some of a facet's corners and last an apex behind them, and returns how many that is.
static uint32_t list_pyramid(const rw_facet *facet, rw_vector *points)
{
    int wanted = facet->corner_count * 3 / 4, around = 2 * (RW_DIM - 1), chosen[RW_MAX_SIDES];
    if (wanted < around && facet->corner_count > around)
        wanted = around;
    int count = rw_reduce_points(facet->corners, facet->corner_count, facet->plane.normal, 0,
                                 wanted < RW_MAX_SIDES ? wanted : RW_MAX_SIDES, chosen);
    float width = 0;
    for (int k = 0; k < count; k++) {
        points[k] = facet->corners[chosen[k]];
        width = rw_max(width, rw_length(rw_sub(points[k], facet->corners[0])));
    }
    points[count] = rw_add_scaled(facet->corners[0], facet->plane.normal, -width);
    return (uint32_t)count + 1;
}

/// Swaps a facet that has too many sides for the base of a pyramid over fewer of its corners.
static void coarsen(rw_facet *facet)
{
    rw_vector points[RW_MAX_SIDES + 1];
    uint32_t count = list_pyramid(facet, points);
    rw_triangulation triangulation;
    rw_hull_faces faces = {0};
    if (rw_triangulate(points->c, count, &triangulation, NULL) == RW_OK &&
        rw_merge_facets(&triangulation, &faces, NULL) == RW_OK) {
        rw_hull *pyramid = rw_hull_make(&faces, (rw_vector){0});
        rw_facet *base = pyramid->facets, fine = *facet;
        for (rw_facet *other = base; other < pyramid->facets + pyramid->facet_count; other++)
            if (rw_dot(rw_sub(other->plane.normal, base->plane.normal), fine.plane.normal) > 0)
                base = other;
        *facet = *base;
        facet->plane = fine.plane;
        facet->steepness = 0;
        *base = fine;
        rw_hull_free(pyramid);
    } else { // it is so narrow that a point will do
        facet->corner_count = 1;
        facet->rank = 0;
    }
    rw_hull_faces_free(&faces);
    rw_triangulation_free(&triangulation);
}

/// Every other vertex lies at least this steeply behind some corner.
static float steepness_of(const rw_hull *hull, const rw_facet *facet)
{
    const float too_flat = 0.1f; // to be of use, which ends the search early on a round hull
    float steepness = 1;
    for (uint32_t v = 0; v < hull->vertex_count && steepness > too_flat; v++) {
        float nearest = INFINITY;
        for (int k = 0; k < facet->corner_count; k++) {
            rw_vector apart = rw_sub(hull->vertices[v], facet->corners[k]);
            nearest = rw_min(nearest, rw_dot(apart, apart));
        }
        if (nearest > 0)
            steepness = rw_min(steepness,
                               -rw_height_over(&facet->plane, hull->vertices[v]) / sqrtf(nearest));
    }
    return steepness > too_flat ? steepness : 0;
}

static void make_facets(rw_hull *hull, const rw_hull_faces *faces, const rw_incidence *by_vertex)
{
    rw_indices ridges = {0};
    rw_list_adjacent(&faces->facets, by_vertex, &ridges);
    uint32_t *side_counts = rw_allocate(hull->facet_count * sizeof *side_counts);
    for (uint32_t k = 0; k < ridges.count; k++)
        side_counts[ridges.items[k]]++;
    for (uint32_t f = 0; f < hull->facet_count; f++)
        start_facet(hull, f, faces->normals.items[f], side_counts[f]);
    for (uint32_t k = 0; k < ridges.count; k++)
        add_side(hull, faces, ridges.items[k], ridges.items[k ^ 1]);
    for (uint32_t f = 0; f < hull->facet_count; f++)
        if (hull->facets[f].side_count > RW_MAX_SIDES)
            coarsen(&hull->facets[f]);
        else
            hull->facets[f].steepness = steepness_of(hull, &hull->facets[f]);
    rw_free(side_counts);
    rw_free(ridges.items);
}

rw_hull *rw_hull_make(const rw_hull_faces *faces, rw_vector centre)
{
    uint32_t vertex_count = faces->vertices.count, facet_count = faces->normals.count;
    rw_incidence by_vertex = rw_transpose(&faces->facets);
    rw_hull *hull = rw_allocate(sizeof *hull);
    *hull = (rw_hull){
        .vertex_count = vertex_count,
        .facet_count = facet_count,
        .vertices = rw_allocate(vertex_count * sizeof(rw_vector)),
        .facets = rw_allocate(facet_count * sizeof(rw_facet)),
        .vertex_blocks = rw_allocate_aligned((vertex_count + 3) / 4 * sizeof(rw_hull_block)),
        .facet_blocks = rw_allocate_aligned((facet_count + 3) / 4 * sizeof(rw_hull_block)),
        .inner_radius = INFINITY,
        .outline = make_outline(faces, &by_vertex),
    };
    for (uint32_t v = 0; v < vertex_count; v++) {
        hull->vertices[v] = rw_sub(faces->vertices.items[v], centre);
        hull->outer_radius = rw_max(hull->outer_radius, rw_length(hull->vertices[v]));
        set_in_blocks(hull->vertex_blocks, v, hull->vertices[v], 0);
    }
    make_facets(hull, faces, &by_vertex);
    rw_free(by_vertex.bits);
    return hull;
}

void rw_hull_free(rw_hull *hull)
{
    if (!hull)
        return;
    for (uint32_t f = 0; f < hull->facet_count; f++) {
        rw_free(hull->facets[f].corners);
        rw_free(hull->facets[f].corner_sides);
        rw_free(hull->facets[f].sides);
    }
    const rw_polyhedron *outline = &hull->outline;
    const void *arrays[] = {
        hull->vertices,          hull->facets,      hull->vertex_blocks,
        hull->facet_blocks,      outline->vertices, outline->normals,
        outline->offsets,        outline->edges,    outline->facet_starts,
        outline->facet_vertices,
    };
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++)
        rw_free((void *)arrays[k]);
    rw_free(hull);
}
