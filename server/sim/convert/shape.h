/// A body's shape.
#ifndef SERVER_SIM_CONVERT_SHAPE_H
#define SERVER_SIM_CONVERT_SHAPE_H

#include "sim/convert/converter.h"

bool refuse_missing_shape(converter *c);

bool read_shape(converter *c, const msg_Body *body, rw_shape_def *shape);

bool read_part(converter *c, const msg_Part *part, rw_part_def *def);

/// Refuses a shape of `dimension` that has no meaning in the converter's, which is higher.
bool check_shape_lifts(converter *c, const msg_Body *body, uint32_t dimension);

void write_shape(converter *c, const rw_shape_def *shape, msg_Body *body);

#endif
