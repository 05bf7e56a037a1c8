/// A body's shape.
#ifndef SERVER_CONVERT_SHAPE_H
#define SERVER_CONVERT_SHAPE_H

#include "convert/converter.h"

bool refuse_missing_shape(converter *c);

/// The body must have one.
bool read_shape(converter *c, const msg_Body *body, rw_shape_def *shape);

void write_shape(converter *c, const rw_shape_def *shape, msg_Body *body);

#endif
