#include "shapes/build.h"

#include <string.h>

#include "core/check.h"
#include "shapes/definition.h"
#include "shapes/hull.h"
#include "shapes/mass.h"
#include "shapes/mesh.h"
#include "shapes/polytope.h"

static rw_part *make_parts(rw_shape *shape, uint32_t count)
{
    rw_part *parts = rw_allocate(count * sizeof *parts);
    for (uint32_t k = 0; k < count; k++)
        parts[k].pose.frame = rw_identity_frame();
    shape->parts = parts;
    shape->part_count = count;
    return parts;
}

/// Makes a shape one convex piece about its centre of mass.
static void make_convex(rw_shape *shape, rw_convex convex, float reach)
{
    rw_part *part = make_parts(shape, 1);
    part->convex = convex;
    part->pose.origin = shape->centre;
    part->placed = rw_dot(shape->centre, shape->centre) > 0;
    shape->inner_radius = convex.inner_radius;
    shape->outer_radius = reach;
    shape->turn_radius = reach - convex.radius;
}

static double ball_volume(int dimension, double radius)
{
    double volume = dimension % 2 ? 2 * radius : 1;
    for (int n = 2 + dimension % 2; n <= dimension; n += 2)
        volume *= 2 * M_PI * radius * radius / n;
    return volume;
}

/// A cylinder, and the two halves of a ball. Without a length it is a ball.
static void build_capsule(rw_shape *shape, float radius, float half_length)
{
    double r = radius, h = half_length, section = ball_volume(RW_DIM - 1, r);
    double ball = ball_volume(RW_DIM, r), cylinder = 2 * h * section;
    double in_ball = ball * r * r / (RW_DIM + 2);
    double lever = 2 * section * r * r / (RW_DIM + 1); // the integral of |y| over the ball
    shape->volume = ball + cylinder;
    rw_vector variances =
        rw_uniform((float)((in_ball + cylinder * r * r / (RW_DIM + 1)) / shape->volume));
    variances.c[1] =
        (float)((in_ball + 2 * h * lever + (ball + cylinder / 3) * h * h) / shape->volume);
    rw_shape_set_variances(shape, variances);
    rw_convex capsule = {.kind = half_length > 0 ? RW_CONVEX_CAPSULE : RW_CONVEX_BALL,
                         .radius = radius,
                         .inner_radius = radius,
                         .half_length = half_length};
    make_convex(shape, capsule, radius + half_length);
}

static void build_box(rw_shape *shape, rw_vector half_extents)
{
    rw_convex box = {.kind = RW_CONVEX_BOX, .inner_radius = INFINITY, .half_extents = half_extents};
    shape->volume = 1;
    for (int i = 0; i < RW_DIM; i++) {
        shape->volume *= 2.0 * half_extents.c[i];
        box.inner_radius = rw_min(box.inner_radius, half_extents.c[i]);
    }
    rw_shape_set_variances(shape, rw_scale(rw_stretch(half_extents, half_extents), 1 / 3.0f));
    make_convex(shape, box, rw_length(half_extents));
}

static void build_cylinder(rw_shape *shape, float radius, float half_length)
{
    if (RW_DIM == 2) {
        build_box(shape, (rw_vector){{radius, half_length}});
        return;
    }
    shape->volume = 2.0 * half_length * ball_volume(RW_DIM - 1, radius);
    rw_vector variances = rw_uniform(radius * radius / (RW_DIM + 1));
    variances.c[1] = half_length * half_length / 3;
    rw_shape_set_variances(shape, variances);
    rw_convex cylinder = {.kind = RW_CONVEX_CYLINDER,
                          .inner_radius = rw_min(radius, half_length),
                          .half_length = half_length,
                          .rim_radius = radius};
    make_convex(shape, cylinder, sqrtf(radius * radius + half_length * half_length));
}

static void build_half_space(rw_shape *shape, const float *normal)
{
    rw_convex half_space = {.kind = RW_CONVEX_HALF_SPACE, .inner_radius = RW_ENDLESS};
    (void)rw_check_direction(NULL, "", normal, RW_DIM, half_space.normal.c);
    make_convex(shape, half_space, RW_ENDLESS);
    shape->static_only = shape->isotropic = true;
}

static void measure_hull(rw_shape *shape, const rw_triangulation *triangulation)
{
    rw_mass mass = {.origin = rw_to_dvec(rw_inner_point(triangulation))};
    for (uint32_t at = 0; at < triangulation->simplices.count; at += RW_DIM) {
        rw_vector corners[RW_DIM];
        for (int k = 0; k < RW_DIM; k++)
            corners[k] = triangulation->points.items[triangulation->simplices.items[at + k]];
        rw_mass_add_cone(&mass, corners);
    }
    rw_shape_set_mass(shape, &mass);
}

static rw_status build_hull(rw_shape *shape, const float *points, uint32_t count, rw_error *error)
{
    rw_triangulation triangulation;
    RW_TRY(rw_triangulate(points, count, &triangulation, error));
    rw_hull_faces faces;
    rw_status status = rw_merge_facets(&triangulation, &faces, error);
    if (status == RW_OK) {
        measure_hull(shape, &triangulation);
        rw_hull *hull = shape->hull = rw_hull_make(&faces, shape->centre);
        rw_convex convex = {
            .kind = RW_CONVEX_HULL, .inner_radius = hull->inner_radius, .hull = hull};
        make_convex(shape, convex, hull->outer_radius);
    }
    rw_hull_faces_free(&faces);
    rw_triangulation_free(&triangulation);
    return status;
}

static rw_status build_polytope(rw_shape *shape, const char *name, float edge, rw_error *error)
{
    if (strcmp(name, "cube") == 0) { // collides as a box, and has a hull only to be drawn by
        build_box(shape, rw_uniform(0.5f * edge));
        rw_hull_faces faces = rw_cube_faces(0.5f * edge);
        shape->hull = rw_hull_make(&faces, shape->centre);
        rw_hull_faces_free(&faces);
        return RW_OK;
    }
    rw_points vertices = rw_polytope_vertices(name, edge);
    rw_status status = build_hull(shape, vertices.items->c, vertices.count, error);
    rw_free(vertices.items);
    return status;
}

/// Of a compound, or of a shape with a given centre of mass, which may lie outside it.
static void measure_radii(rw_shape *shape)
{
    float thinnest = INFINITY;
    shape->outer_radius = shape->turn_radius = shape->inner_radius = 0;
    for (uint32_t k = 0; k < shape->part_count; k++) {
        const rw_shape *member = shape->members ? shape->members[k] : shape->uniform;
        float distance = rw_length(rw_sub(shape->parts[k].pose.origin, shape->centre));
        shape->outer_radius = rw_max(shape->outer_radius, distance + member->outer_radius);
        shape->turn_radius = rw_max(shape->turn_radius, distance + member->turn_radius);
        shape->inner_radius = rw_max(shape->inner_radius, member->inner_radius - distance);
        thinnest = rw_min(thinnest, member->inner_radius);
    }
    if (shape->swept_by_parts)
        shape->inner_radius = thinnest;
}

static uint16_t own_index(const rw_names *names, const char *name)
{
    return name ? (uint16_t)(1 + rw_names_index(names, name)) : 0;
}

static bool is_turned(const rw_frame *frame)
{
    bool turned = false;
    RW_EACH_AXIS (i)
        RW_EACH_AXIS (j)
            turned |= frame->axes[i].c[j] != (float)(i == j);
    return turned;
}

static void build_compound(rw_shape *shape, const rw_tables *tables)
{
    const rw_part_def *defs = shape->def.compound.parts;
    rw_part *parts = make_parts(shape, shape->def.compound.part_count);
    rw_mass mass = {.origin = rw_to_dvec(rw_vector_from(defs->position))};
    for (uint32_t k = 0; k < shape->part_count; k++) {
        const rw_part *whole = shape->members[k]->parts;
        rw_pose pose = rw_pose_of_part_def(&defs[k]);
        rw_mass_add_shape(&mass, shape->members[k], &pose);
        parts[k] = (rw_part){whole->convex,
                             true,
                             is_turned(&pose.frame),
                             own_index(&tables->layers, defs[k].layer),
                             own_index(&tables->materials, defs[k].material),
                             rw_compose(&pose, &whole->pose)};
        shape->mixed |= defs[k].layer || defs[k].material;
        shape->swept_by_parts |= defs[k].layer != NULL;
    }
    rw_shape_set_mass(shape, &mass);
    measure_radii(shape);
}

static rw_status build_mesh(rw_shape *shape, rw_error *error)
{
    const rw_mesh *mesh = shape->mesh = rw_mesh_make(&shape->def);
    if (mesh->simplices.count == 0)
        return rw_fail(error, RW_INVALID, "mesh.simplices", "must not all be without area");
    rw_part *parts = make_parts(shape, mesh->simplices.count);
    for (uint32_t k = 0; k < shape->part_count; k++)
        rw_make_simplex(mesh, k, &parts[k].convex);
    for (uint32_t k = 0; k < mesh->points.count; k++)
        shape->outer_radius = rw_max(shape->outer_radius, rw_length(mesh->points.items[k]));
    shape->turn_radius = shape->outer_radius;
    shape->static_only = shape->isotropic = true;
    return RW_OK;
}

static rw_status build_parts(rw_shape *shape, const rw_tables *tables, rw_error *error)
{
    const rw_shape_def *def = &shape->def;
    shape->principal = rw_identity_frame();
    switch (def->kind) {
    case RW_BALL:
        build_capsule(shape, def->ball.radius, 0);
        break;
    case RW_BOX:
        build_box(shape, rw_vector_from(def->box.half_extents));
        break;
    case RW_HALF_SPACE:
        build_half_space(shape, def->half_space.normal);
        break;
    case RW_CAPSULE:
        build_capsule(shape, def->capsule.radius, def->capsule.half_length);
        break;
    case RW_CYLINDER:
        build_cylinder(shape, def->cylinder.radius, def->cylinder.half_length);
        break;
    case RW_COMPOUND:
        build_compound(shape, tables);
        break;
    case RW_HULL:
        return build_hull(shape, def->hull.points, def->hull.point_count, error);
    case RW_POLYTOPE:
        return build_polytope(shape, def->polytope.name, def->polytope.edge, error);
    case RW_MESH:
    case RW_HEIGHT_FIELD:
        return build_mesh(shape, error);
    }
    return RW_OK;
}

/// Spinning about its axis leaves a cylinder's outline where it is, and tilting moves that as fast
/// as the ends of a segment as long as its diagonal. Off that axis two such speeds can add up, of
/// which the extents see the root of the sum of the squares.
static rw_bounds turning_bounds(const rw_shape *shape, const rw_part *part)
{
    rw_convex core = part->convex;
    core.radius = 0;
    if (core.kind != RW_CONVEX_CYLINDER)
        return rw_convex_bounds(&core, &part->pose);
    rw_vector axis = part->pose.frame.axes[1];
    float diagonal = sqrtf(core.rim_radius * core.rim_radius + core.half_length * core.half_length);
    float aside = rw_length(rw_reject(rw_sub(part->pose.origin, shape->centre), axis));
    core.kind = RW_CONVEX_CAPSULE;
    core.half_length = diagonal;
    return rw_bounds_widen(rw_convex_bounds(&core, &part->pose), ((float)M_SQRT2 - 1) * aside);
}

static void measure_extents(rw_shape *shape)
{
    shape->has_extents = true;
    shape->extents = (rw_vector){0};
    for (uint32_t k = 0; k < shape->part_count; k++) {
        rw_bounds bounds = turning_bounds(shape, &shape->parts[k]);
        RW_EACH_AXIS (i)
            shape->extents.c[i] =
                rw_max(shape->extents.c[i], rw_max(bounds.high.c[i] - shape->centre.c[i],
                                                   shape->centre.c[i] - bounds.low.c[i]));
    }
}

rw_status rw_build_shape(rw_shape *shape, const rw_tables *tables, rw_error *error)
{
    RW_TRY(build_parts(shape, tables, error));
    rw_convex_kind last = RW_CONVEX_BALL;
    for (uint32_t k = 0; k < shape->part_count; k++)
        last = shape->parts[k].convex.kind > last ? shape->parts[k].convex.kind : last;
    shape->is_wheel = last == RW_CONVEX_CYLINDER;
    if (!shape->isotropic || shape->is_wheel)
        measure_extents(shape);
    return RW_OK;
}

void rw_measure_from_centre(rw_shape *shape)
{
    measure_radii(shape);
    measure_extents(shape);
}
