/// The fields of a body that most bodies leave at their defaults. Only the others are written.
#ifndef SERVER_SIM_CONVERT_BODY_OPTIONS_H
#define SERVER_SIM_CONVERT_BODY_OPTIONS_H

#include "sim/convert/converter.h"

bool read_body_options(converter *c, const msg_Body *body, rw_body_def *def);

void write_body_options(converter *c, const rw_body_def *def, msg_Body *body);

#endif
