/// Rigid bodies, and impulses on them.
#ifndef SERVER_SIM_CONVERT_BODY_H
#define SERVER_SIM_CONVERT_BODY_H

#include "sim/convert/converter.h"

/// Leaves the name as it is if none is given.
void read_name(const char *given, const char **name);

bool read_positive(converter *c, const char *field, float value, float *out);

bool read_body(converter *c, const msg_Body *body, rw_body_def *def);

/// Changes what the message gives, and leaves the rest of `def` as it is.
bool read_body_fields(converter *c, const msg_Body *body, rw_body_def *def);

bool read_impulse(converter *c, const msg_Impulse *message, rw_impulse *impulse);

/// The body must exist. The message has its own copy of the names, so it outlasts the body.
msg_Body write_body(converter *c, const rw_world *world, uint32_t id);

/// Gives the message the shape of the body `id`. False if there is no such body.
bool write_shape_of(converter *c, const rw_world *world, uint32_t id, msg_Body *body);

msg_BodyState write_body_state(converter *c, const rw_world *world, uint32_t id);

/// Every body's id, ascending.
uint32_list write_body_ids(converter *c, const rw_world *world);

msg_Teleport write_teleport(converter *c, const rw_world *world, uint32_t id);

#endif
