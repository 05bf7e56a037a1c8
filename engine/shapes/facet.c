#include "shapes/facet.h"

#include "shapes/hull.h"
#include "shapes/mesh.h"

/// Spans a facet of this rank along one more axis.
RW_INLINE void extend(rw_facet_buffer *buffer, int rank, int axis, float half_extent)
{
    int side = 2 * rank, count = 1 << rank;
    rw_vector along = rw_axis(axis), edge = rw_scale(along, half_extent);
    RW_EACH (k, count) {
        buffer->corners[count + k] = rw_add(buffer->corners[k], edge);
        buffer->corners[k] = rw_sub(buffer->corners[k], edge);
        buffer->corner_sides[count + k] = buffer->corner_sides[k] | 2U << side;
        buffer->corner_sides[k] |= 1U << side;
    }
    buffer->sides[side] = (rw_hyperplane){rw_negate(along), half_extent};
    buffer->sides[side + 1] = (rw_hyperplane){along, half_extent};
    buffer->facet.rank = rank + 1;
    buffer->facet.corner_count = 2 * count;
    buffer->facet.side_count = side + 2;
}

RW_INLINE rw_hyperplane box_plane(const rw_vector *half_extents, int axis, const rw_vector *toward)
{
    return (rw_hyperplane){rw_scale(rw_axis(axis), toward->c[axis] < 0 ? -1.0f : 1.0f),
                           half_extents->c[axis]};
}

RW_INLINE void lay_out_box_facet(rw_facet_buffer *buffer, const rw_vector *half_extents,
                                 rw_vector direction)
{
    int axis = rw_longest_axis(direction);
    rw_hyperplane plane = buffer->facet.plane = box_plane(half_extents, axis, &direction);
    buffer->facet.steepness = 1;
    buffer->corners[0] = rw_scale(plane.normal, plane.offset);
    RW_EACH (k, RW_DIM - 1)
        extend(buffer, k, k + (k >= axis), half_extents->c[k + (k >= axis)]);
}

RW_INLINE rw_hyperplane simplex_plane(const rw_convex *convex, rw_vector direction)
{
    rw_hyperplane plane = convex->mesh->simplices.items[convex->simplex].plane;
    return rw_dot(plane.normal, direction) < 0
               ? (rw_hyperplane){rw_negate(plane.normal), -plane.offset}
               : plane;
}

static void lay_out_simplex(rw_facet *facet, const rw_convex *convex, rw_vector direction)
{
    facet->plane = simplex_plane(convex, direction);
    facet->rank = RW_DIM - 1;
    facet->corner_count = facet->side_count = RW_DIM;
    facet->sides = convex->mesh->simplices.items[convex->simplex].sides;
    RW_EACH (k, RW_DIM) {
        facet->corners[k] = rw_simplex_corner(convex->mesh, convex->simplex, k);
        facet->corner_sides[k] = ((1U << RW_DIM) - 1) ^ 1U << k;
    }
}

const rw_facet *rw_facet_at(const rw_convex *convex, rw_vector point, rw_vector direction,
                            rw_facet_buffer *buffer)
{
    if (convex->kind == RW_CONVEX_HULL) {
        // The highest plane under a spot just outside the point, which weighs the two demands.
        rw_vector outside = rw_add_scaled(point, direction, 0.05f * convex->inner_radius);
        return &convex->hull->facets[rw_highest_facet(convex->hull, outside)];
    }
    rw_facet *facet = &buffer->facet;
    *facet = (rw_facet){.corner_count = 1,
                        .corners = buffer->corners,
                        .corner_sides = buffer->corner_sides,
                        .sides = buffer->sides};
    buffer->corners[0] = (rw_vector){0};
    buffer->corner_sides[0] = 0;
    if (convex->kind == RW_CONVEX_CAPSULE)
        extend(buffer, 0, 1, convex->half_length);
    else if (convex->kind == RW_CONVEX_BOX)
        lay_out_box_facet(buffer, &convex->half_extents, direction);
    else if (convex->kind == RW_CONVEX_SIMPLEX)
        lay_out_simplex(facet, convex, direction);
    return facet;
}

rw_facet_key rw_facet_under(const rw_convex *convex, rw_vector point)
{
    if (convex->kind == RW_CONVEX_HULL) {
        uint32_t index = rw_highest_facet(convex->hull, point);
        return (rw_facet_key){convex->hull->facets[index].plane, index};
    }
    if (convex->kind == RW_CONVEX_SIMPLEX) {
        rw_vector corner = rw_simplex_corner(convex->mesh, convex->simplex, 0);
        return (rw_facet_key){.plane = simplex_plane(convex, rw_sub(point, corner))};
    }
    rw_vector heights;
    RW_EACH_AXIS (i)
        heights.c[i] = fabsf(point.c[i]) - convex->half_extents.c[i];
    int axis = 1; // up, where facets tie
    RW_EACH_AXIS (i)
        axis = heights.c[i] > heights.c[axis] ? i : axis;
    return (rw_facet_key){.plane = box_plane(&convex->half_extents, axis, &point)};
}

const rw_facet *rw_facet_of(const rw_convex *convex, const rw_facet_key *key,
                            rw_facet_buffer *buffer)
{
    return convex->kind == RW_CONVEX_HULL
               ? &convex->hull->facets[key->index]
               : rw_facet_at(convex, (rw_vector){0}, key->plane.normal, buffer);
}

bool rw_facet_covers(const rw_facet *facet, rw_vector point, float slack)
{
    for (int k = 0; k < facet->side_count; k++)
        if (rw_height_over(&facet->sides[k], point) > slack)
            return false;
    return true;
}
