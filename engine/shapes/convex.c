#include "shapes/convex.h"

#include "shapes/hull.h"
#include "shapes/mesh.h"

static rw_vector simplex_support(const rw_mesh *mesh, uint32_t simplex, rw_vector direction)
{
    rw_vector best = rw_simplex_corner(mesh, simplex, 0);
    RW_EACH (k, RW_DIM - 1) {
        rw_vector corner = rw_simplex_corner(mesh, simplex, k + 1);
        if (rw_dot(rw_sub(corner, best), direction) > 0)
            best = corner;
    }
    return best;
}

static rw_vector farthest_corner(const rw_vector *corners, int count, rw_vector direction)
{
    const rw_vector *farthest = corners;
    for (int k = 1; k < count; k++)
        if (rw_dot(rw_sub(corners[k], *farthest), direction) > 0)
            farthest = &corners[k];
    return *farthest;
}

/// Of length 1, also for a direction along the axis.
static rw_vector outward_of(rw_vector direction)
{
    rw_vector radial = rw_radial(direction);
    float length = rw_length(radial);
    return length > 1e-12f ? rw_scale(radial, 1 / length) : rw_axis(0);
}

rw_vector rw_rim_corner(const rw_convex *cylinder, rw_vector direction, int index)
{
    rw_vector corner = outward_of(direction);
    if (RW_DIM > 2 && index >= 2) { // z, w, ..., in Householder's mirror that takes x to the first
        rw_vector mirror = corner;
        mirror.c[0] += copysignf(1, mirror.c[0]);
        int axis = index / 2 + 1;
        corner = rw_add_scaled(rw_axis(axis), mirror, -mirror.c[axis] / fabsf(mirror.c[0]));
    }
    corner = rw_scale(corner, index % 2 ? -cylinder->rim_radius : cylinder->rim_radius);
    corner.c[1] = copysignf(cylinder->half_length, direction.c[1]);
    return corner;
}

rw_vector rw_farthest_corner(const rw_convex *convex, rw_vector direction)
{
    switch (convex->kind) {
    case RW_CONVEX_CYLINDER:
        return rw_rim_corner(convex, direction, 0);
    case RW_CONVEX_HULL:
        return convex->hull->vertices[rw_farthest_vertex(convex->hull, direction)];
    case RW_CONVEX_SIMPLEX:
        return simplex_support(convex->mesh, convex->simplex, direction);
    case RW_CONVEX_CORNERS:
        return farthest_corner(convex->corners, convex->corner_count, direction);
    default:
        return (rw_vector){0};
    }
}

static rw_bounds simplex_bounds(const rw_mesh *mesh, uint32_t simplex, const rw_pose *pose)
{
    rw_bounds bounds = rw_no_bounds();
    for (int k = 0; k < RW_DIM; k++) {
        rw_vector corner = rw_to_world(pose, rw_simplex_corner(mesh, simplex, k));
        bounds = rw_bounds_union(bounds, (rw_bounds){corner, corner});
    }
    return bounds;
}

static rw_bounds capsule_bounds(const rw_convex *capsule, const rw_pose *pose)
{
    rw_vector reach;
    RW_EACH_AXIS (i)
        reach.c[i] = capsule->half_length * fabsf(pose->frame.axes[1].c[i]) + capsule->radius;
    return rw_bounds_around(pose->origin, reach);
}

static rw_bounds cylinder_bounds(const rw_convex *cylinder, const rw_pose *pose)
{
    rw_vector reach;
    for (int i = 0; i < RW_DIM; i++) {
        rw_vector along = rw_unrotate(&pose->frame, rw_axis(i));
        reach.c[i] = cylinder->half_length * fabsf(along.c[1]) +
                     cylinder->rim_radius * rw_length(rw_radial(along));
    }
    return rw_bounds_around(pose->origin, reach);
}

static rw_bounds box_bounds(rw_vector half_extents, const rw_pose *pose)
{
    rw_vector reach = {0};
    RW_EACH_AXIS (j)
        RW_EACH_AXIS (i)
            reach.c[i] += half_extents.c[j] * fabsf(pose->frame.axes[j].c[i]);
    return rw_bounds_around(pose->origin, reach);
}

/// Only a half-space that faces along an axis has an end.
static rw_bounds half_space_bounds(rw_vector normal, const rw_pose *pose)
{
    rw_bounds bounds = rw_bounds_around((rw_vector){0}, rw_uniform(RW_ENDLESS));
    normal = rw_rotate(&pose->frame, normal);
    int axes = 0, axis = 0;
    for (int i = 0; i < RW_DIM; i++) {
        if (normal.c[i] != 0) {
            axes++;
            axis = i;
        }
    }
    if (axes == 1)
        (normal.c[axis] > 0 ? &bounds.high : &bounds.low)->c[axis] = pose->origin.c[axis];
    return bounds;
}

rw_bounds rw_convex_bounds(const rw_convex *convex, const rw_pose *pose)
{
    switch (convex->kind) {
    case RW_CONVEX_BOX:
        return box_bounds(convex->half_extents, pose);
    case RW_CONVEX_CAPSULE:
        return capsule_bounds(convex, pose);
    case RW_CONVEX_CYLINDER:
        return cylinder_bounds(convex, pose);
    case RW_CONVEX_HULL:
        return rw_hull_bounds(convex->hull, pose);
    case RW_CONVEX_SIMPLEX:
        return simplex_bounds(convex->mesh, convex->simplex, pose);
    case RW_CONVEX_HALF_SPACE:
        return half_space_bounds(convex->normal, pose);
    default:
        return rw_bounds_around(pose->origin, rw_uniform(convex->radius));
    }
}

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
    if (convex->kind == RW_CONVEX_CYLINDER)
        return (rw_facet_key){
            .plane = {rw_scale(rw_axis(1), copysignf(1, point.c[1])), convex->half_length}};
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
