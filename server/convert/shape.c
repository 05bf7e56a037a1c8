#include "convert/shape.h"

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

bool refuse_missing_shape(converter *c)
{
    return fail(c->why, FAILURE_INVALID, "has no shape; give it a ball, a box or a halfSpace");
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
    default:
        return fail_unsupported(c->why,
                                schema_field(&msg_Body_schema, body->which_shape)->json_name);
    }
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
    }
}
