#include "sim/convert/shape.h"

#include <assert.h>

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

static bool read_hull(converter *c, const msg_Hull *hull, rw_shape_def *shape)
{
    *shape = (rw_shape_def){.kind = RW_HULL, .hull.point_count = (uint32_t)hull->points.count};
    return read_points(c, "hull.points", hull->points.items, hull->points.count, RW_MAX_HULL_POINTS,
                       &shape->hull.points);
}

static msg_Hull write_hull(converter *c, const rw_shape_def *shape)
{
    size_t count = shape->hull.point_count;
    return (msg_Hull){{write_points(c, shape->hull.points, count), count}};
}

static bool read_mesh(converter *c, const msg_Mesh *mesh, rw_shape_def *shape)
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

static msg_Mesh write_mesh(converter *c, const rw_shape_def *shape)
{
    size_t count = shape->mesh.point_count;
    return (msg_Mesh){
        .points = {write_points(c, shape->mesh.points, count), count},
        .simplices = write_integers(c, shape->mesh.simplices,
                                    (size_t)shape->mesh.simplex_count * c->dimension),
    };
}

static bool read_height_field(converter *c, const msg_HeightField *field, rw_shape_def *shape)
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

static msg_HeightField write_height_field(converter *c, const rw_shape_def *shape)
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

static bool read_box(converter *c, const msg_Box *box, rw_shape_def *shape)
{
    *shape = (rw_shape_def){.kind = RW_BOX};
    float *half_extents = shape->box.half_extents;
    if (box->half_extents.count == 0)
        return fail_field(c->why, "box.halfExtents", "is missing; give at least one number");
    if (!read_vector(c, "box.halfExtents", box->half_extents, half_extents))
        return false;
    for (size_t axis = box->half_extents.count; axis < c->dimension; axis++)
        half_extents[axis] = half_extents[axis - 1];
    return true;
}

static_assert(msg_Part_ball_tag == msg_Body_ball_tag && msg_Part_box_tag == msg_Body_box_tag &&
                  msg_Part_capsule_tag == msg_Body_capsule_tag &&
                  msg_Part_cylinder_tag == msg_Body_cylinder_tag &&
                  msg_Part_hull_tag == msg_Body_hull_tag &&
                  msg_Part_polytope_tag == msg_Body_polytope_tag,
              "a shape has the same number in a part and in a body");

/// Copies a convex shape between a body and a part, whose unions hold these in the same place.
#define COPY_CONVEX(to, from)                                                                      \
    ((to)->which_shape = (from)->which_shape, memcpy(&(to)->ball, &(from)->ball, sizeof(convex)))

typedef union convex {
    msg_Ball ball;
    msg_Box box;
    msg_Capsule capsule;
    msg_Cylinder cylinder;
    msg_Hull hull;
    msg_Polytope polytope;
} convex;

bool refuse_missing_shape(converter *c)
{
    return fail(c->why, FAILURE_INVALID,
                "has no shape; give it one such as a ball, a box, a capsule, a cylinder, a hull or "
                "a polytope");
}

bool read_part(converter *c, const msg_Part *part, rw_part_def *def)
{
    msg_Body body = {0};
    COPY_CONVEX(&body, part);
    def->rotor[0] = 1;
    def->layer = part->layer;
    def->material = part->material;
    return read_shape(c, &body, &def->shape) &&
           read_vector(c, "position", part->position, def->position) &&
           read_orientation(c, part->rotation, part->rotor, def->rotor);
}

static bool read_compound(converter *c, const msg_Compound *compound, rw_shape_def *shape)
{
    size_t count = compound->parts.count;
    if (count > RW_MAX_PARTS)
        return fail_field(c->why, "compound.parts", "must be at most %d, but are %zu", RW_MAX_PARTS,
                          count);
    rw_part_def *parts = arena_allocate(c->memory, count * sizeof *parts);
    *shape = (rw_shape_def){.kind = RW_COMPOUND, .compound = {parts, (uint32_t)count}};
    for (size_t i = 0; i < count; i++)
        if (!read_part(c, &compound->parts.items[i], &parts[i]))
            return failure_within_item(c->why, "compound.parts", i);
    return true;
}

bool read_shape(converter *c, const msg_Body *body, rw_shape_def *shape)
{
    switch (body->which_shape) {
    case msg_Body_ball_tag:
        *shape = (rw_shape_def){.kind = RW_BALL, .ball.radius = body->ball.radius};
        return true;
    case msg_Body_box_tag:
        return read_box(c, &body->box, shape);
    case msg_Body_half_space_tag:
        *shape = (rw_shape_def){.kind = RW_HALF_SPACE, .half_space.normal = {0, 1}};
        return read_vector(c, "halfSpace.normal", body->half_space.normal,
                           shape->half_space.normal);
    case msg_Body_capsule_tag:
        *shape = (rw_shape_def){.kind = RW_CAPSULE,
                                .capsule = {body->capsule.radius, body->capsule.half_length}};
        return true;
    case msg_Body_cylinder_tag:
        *shape = (rw_shape_def){.kind = RW_CYLINDER,
                                .cylinder = {body->cylinder.radius, body->cylinder.half_length}};
        return true;
    case msg_Body_hull_tag:
        return read_hull(c, &body->hull, shape);
    case msg_Body_polytope_tag:
        *shape = (rw_shape_def){.kind = RW_POLYTOPE,
                                .polytope = {body->polytope.name, body->polytope.edge}};
        return true;
    case msg_Body_compound_tag:
        return read_compound(c, &body->compound, shape);
    case msg_Body_mesh_tag:
        return read_mesh(c, &body->mesh, shape);
    case msg_Body_height_field_tag:
        return read_height_field(c, &body->height_field, shape);
    default:
        return refuse_missing_shape(c);
    }
}

static bool refuse_lifting(converter *c, const char *field, uint32_t dimension)
{
    return fail_field(c->why, field,
                      "cannot be lifted from %uD to %uD, where its points would lie flat",
                      dimension, c->dimension);
}

bool check_shape_lifts(converter *c, const msg_Body *body, uint32_t dimension)
{
    pb_size_t which = body->which_shape;
    if (which == msg_Body_hull_tag || which == msg_Body_mesh_tag ||
        which == msg_Body_height_field_tag)
        return refuse_lifting(c, schema_field(&msg_Body_schema, which)->json_name, dimension);
    for (size_t i = 0; which == msg_Body_compound_tag && i < body->compound.parts.count; i++)
        if (body->compound.parts.items[i].which_shape == msg_Part_hull_tag)
            return refuse_lifting(c, "hull", dimension) ||
                   failure_within_item(c->why, "compound.parts", i);
    return true;
}

static msg_Compound write_compound(converter *c, const rw_shape_def *shape)
{
    msg_Compound compound = {0};
    msg_Part *parts = LIST_EXTEND(compound.parts, shape->compound.part_count, c->memory);
    for (size_t i = 0; i < compound.parts.count; i++) {
        const rw_part_def *def = &shape->compound.parts[i];
        msg_Body body = {0};
        write_shape(c, &def->shape, &body);
        COPY_CONVEX(&parts[i], &body);
        parts[i].position = write_vector(c, def->position);
        parts[i].rotor = write_rotor(c, def->rotor);
        parts[i].layer = arena_copy_text(c->memory, def->layer);
        parts[i].material = arena_copy_text(c->memory, def->material);
    }
    return compound;
}

void write_shape(converter *c, const rw_shape_def *shape, msg_Body *body)
{
    switch (shape->kind) {
    case RW_BALL:
        body->which_shape = msg_Body_ball_tag;
        body->ball.radius = shape->ball.radius;
        break;
    case RW_BOX:
        body->which_shape = msg_Body_box_tag;
        body->box.half_extents = write_vector(c, shape->box.half_extents);
        break;
    case RW_HALF_SPACE:
        body->which_shape = msg_Body_half_space_tag;
        body->half_space.normal = write_vector(c, shape->half_space.normal);
        break;
    case RW_CAPSULE:
        body->which_shape = msg_Body_capsule_tag;
        body->capsule = (msg_Capsule){shape->capsule.radius, shape->capsule.half_length};
        break;
    case RW_CYLINDER:
        body->which_shape = msg_Body_cylinder_tag;
        body->cylinder = (msg_Cylinder){shape->cylinder.radius, shape->cylinder.half_length};
        break;
    case RW_HULL:
        body->which_shape = msg_Body_hull_tag;
        body->hull = write_hull(c, shape);
        break;
    case RW_POLYTOPE:
        body->which_shape = msg_Body_polytope_tag;
        body->polytope = (msg_Polytope){shape->polytope.name, shape->polytope.edge};
        break;
    case RW_COMPOUND:
        body->which_shape = msg_Body_compound_tag;
        body->compound = write_compound(c, shape);
        break;
    case RW_MESH:
        body->which_shape = msg_Body_mesh_tag;
        body->mesh = write_mesh(c, shape);
        break;
    case RW_HEIGHT_FIELD:
        body->which_shape = msg_Body_height_field_tag;
        body->height_field = write_height_field(c, shape);
        break;
    }
}
