#include "collision/mesh_edges.h"

#include "collision/clip_cylinder.h"
#include "shapes/mesh.h"

/// rad. A slope that is more than rounding.
static const float MIN_SLOPE = 1e-4f;

/// The face of a simplex that is foremost along a normal.
typedef struct mesh_edge {
    const rw_mesh *mesh;
    rw_vector normal, point;
    int count;
    uint32_t corners[RW_DIM];
} mesh_edge;

/// How steeply a point lies ahead of the edge: 1 ahead, -1 behind, and 0 level with it.
static int side_of(const mesh_edge *s, uint32_t point)
{
    rw_vector offset = rw_sub(s->mesh->points.items[point], s->point);
    float height = rw_dot(offset, s->normal);
    return height * height <= MIN_SLOPE * MIN_SLOPE * rw_dot(offset, offset) ? 0
           : height > 0                                                      ? 1
                                                                             : -1;
}

static mesh_edge find_edge(const rw_convex *simplex, rw_vector normal)
{
    mesh_edge s = {.mesh = simplex->mesh, .normal = normal, .point = rw_support(simplex, normal)};
    const uint32_t *corners = rw_simplex_indices(s.mesh, simplex->simplex);
    for (int k = 0; k < RW_DIM; k++)
        if (side_of(&s, corners[k]) >= 0)
            s.corners[s.count++] = corners[k];
    return s;
}

/// Whether a simplex has the edge as a face, and reaches past it along the normal.
static bool hides(const mesh_edge *s, uint32_t simplex)
{
    const uint32_t *corners = rw_simplex_indices(s->mesh, simplex);
    int shared = 0;
    for (int k = 0; k < RW_DIM; k++)
        for (int j = 0; j < s->count; j++)
            shared += corners[k] == s->corners[j];
    for (int k = 0; k < RW_DIM && shared == s->count; k++)
        if (side_of(s, corners[k]) > 0)
            return true;
    return false;
}

/// Gives the manifold the contact that b's nearest point has with a neighbour, if it is over that.
static bool use_neighbour(const rw_convex_pair *pair, uint32_t simplex, const rw_gap *gap,
                          rw_manifold *manifold)
{
    rw_convex neighbour = *pair->a;
    neighbour.simplex = simplex;
    float radius = pair->b->radius;
    rw_vector nearest = rw_add_scaled(gap->point, gap->normal, gap->distance + radius);
    rw_facet_key key = rw_facet_under(&neighbour, pair->pose.origin);
    if (pair->b->kind == RW_CONVEX_CYLINDER) // any other point of a wheel is on its way down
        nearest = rw_snap_to_lowest(pair, nearest, key.plane.normal);
    float height = rw_height_over(&key.plane, nearest);
    rw_gap borrowed = {height - radius, key.plane.normal,
                       rw_add_scaled(nearest, key.plane.normal, -height)};
    rw_facet_buffer buffer;
    if (rw_length(rw_sub(borrowed.point, gap->point)) > RW_CONTACT_MARGIN ||
        borrowed.distance < rw_min(gap->distance, 0) - RW_CONTACT_MARGIN ||
        !rw_facet_covers(rw_facet_of(&neighbour, &key, &buffer), nearest, 1e-6f))
        return false;
    rw_vector up = manifold->normal = borrowed.normal;
    rw_vector lowest = rw_posed_support(pair->b, &pair->pose, rw_negate(up));
    manifold->separation = rw_dot(rw_sub(lowest, rw_support(pair->a, up)), up) - radius;
    rw_manifold_add_gap(manifold, &borrowed);
    return true;
}

bool rw_smooth_mesh_edge(const rw_convex_pair *pair, const rw_reference_face *reference,
                         const rw_gap *gap, float margin, rw_manifold *manifold)
{
    mesh_edge s = find_edge(pair->a, gap->normal);
    if (s.count == RW_DIM || s.count == 0)
        return false;
    const uint32_t *star = &s.mesh->stars[s.mesh->star_starts[s.corners[0]]];
    const uint32_t *end = &s.mesh->stars[s.mesh->star_starts[s.corners[0] + 1]];
    while (star < end && !hides(&s, *star))
        star++;
    if (star == end)
        return false;

    // What only brushes a simplex from the side may reach far behind its plane, and stays there.
    float least = rw_clip_reference_face(pair, reference, margin, manifold);
    if (least < -RW_CONTACT_MARGIN && gap->distance > -RW_CONTACT_MARGIN)
        manifold->count = 0;
    if (manifold->count > 0)
        return true;
    // A manifold is kept while its bodies move a little, so it must be there before b arrives.
    manifold->normal = gap->normal;
    manifold->separation = gap->distance;
    while (star < end && !(hides(&s, *star) && use_neighbour(pair, *star, gap, manifold)))
        star++;
    return true;
}
