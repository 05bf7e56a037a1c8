#include "sim/convert/points.h"

static bool read_points(converter *c, const char *field, const msg_Vector *points, size_t count,
                        size_t limit, const float **coordinates)
{
    if (count > limit)
        return fail_field(c->why, field, "must be at most %zu, but are %zu", limit, count);
    float *packed = arena_allocate(c->memory, count * c->dimension * sizeof *packed);
    *coordinates = packed;
    for (size_t i = 0; i < count; i++)
        if (!read_vector(c, "", points[i].v, &packed[i * c->dimension]))
            return failure_within_item(c->why, field, i);
    return true;
}

static msg_Vector *write_points(converter *c, const float *coordinates, size_t count)
{
    msg_Vector *points = arena_allocate(c->memory, count * sizeof *points);
    for (size_t i = 0; i < count; i++)
        points[i].v = write_vector(c, &coordinates[i * c->dimension]);
    return points;
}

bool read_hull(converter *c, const msg_Hull *hull, rw_shape_def *shape)
{
    *shape = (rw_shape_def){.kind = RW_HULL, .hull.point_count = (uint32_t)hull->points.count};
    return read_points(c, "hull.points", hull->points.items, hull->points.count, RW_MAX_HULL_POINTS,
                       &shape->hull.points);
}

msg_Hull write_hull(converter *c, const rw_shape_def *shape)
{
    size_t count = shape->hull.point_count;
    return (msg_Hull){{write_points(c, shape->hull.points, count), count}};
}

bool read_mesh(converter *c, const msg_Mesh *mesh, rw_shape_def *shape)
{
    if (mesh->simplices.count % c->dimension != 0)
        return fail_field(c->why, "mesh.simplices", "has %zu indices, but each simplex takes %u",
                          mesh->simplices.count, c->dimension);
    *shape = (rw_shape_def){
        .kind = RW_MESH,
        .mesh.simplices = mesh->simplices.items,
        .mesh.simplex_count = (uint32_t)(mesh->simplices.count / c->dimension),
        .mesh.point_count = (uint32_t)mesh->points.count,
    };
    return read_points(c, "mesh.points", mesh->points.items, mesh->points.count, RW_MAX_MESH_POINTS,
                       &shape->mesh.points);
}

msg_Mesh write_mesh(converter *c, const rw_shape_def *shape)
{
    size_t count = shape->mesh.point_count;
    return (msg_Mesh){
        .points = {write_points(c, shape->mesh.points, count), count},
        .simplices = write_integers(c, shape->mesh.simplices,
                                    (size_t)shape->mesh.simplex_count * c->dimension),
    };
}

bool read_height_field(converter *c, const msg_HeightField *field, rw_shape_def *shape)
{
    size_t axes = c->dimension - 1;
    if (field->counts.count != axes || field->spacing.count > axes) {
        bool counts = field->counts.count != axes;
        return fail_field(c->why, counts ? "heightField.counts" : "heightField.spacing",
                          "has %zu numbers, but a grid in dimension %u has %zu axes",
                          counts ? field->counts.count : field->spacing.count, c->dimension, axes);
    }
    *shape = (rw_shape_def){.kind = RW_HEIGHT_FIELD, .height_field.heights = field->heights.items};
    double samples = 1;
    float spacing = 1;
    for (size_t axis = 0; axis < axes; axis++) {
        spacing = axis < field->spacing.count ? field->spacing.items[axis] : spacing;
        shape->height_field.spacing[axis] = spacing;
        shape->height_field.counts[axis] = field->counts.items[axis];
        samples *= field->counts.items[axis];
    }
    return samples == (double)field->heights.count ||
           fail_field(c->why, "heightField.heights", "has %zu numbers, but the counts make %.0f",
                      field->heights.count, samples);
}

msg_HeightField write_height_field(converter *c, const rw_shape_def *shape)
{
    size_t axes = c->dimension - 1, samples = 1;
    for (size_t axis = 0; axis < axes; axis++)
        samples *= shape->height_field.counts[axis];
    return (msg_HeightField){
        .counts = write_integers(c, shape->height_field.counts, axes),
        .spacing = write_floats(c, shape->height_field.spacing, axes),
        .heights = write_floats(c, shape->height_field.heights, samples),
    };
}
