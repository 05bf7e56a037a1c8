/// What makes a body a character.
#ifndef SERVER_SIM_CONVERT_CHARACTER_H
#define SERVER_SIM_CONVERT_CHARACTER_H

#include "sim/convert/converter.h"

/// Changes what is given. A character is kinematic unless it says otherwise, and a body that is
/// given another kind stops being one.
bool read_character(converter *c, const msg_Body *body, rw_body_def *def);

void write_character(converter *c, const rw_character *character, msg_Body *body);

#endif
