/// Soft bodies. What is read lives in the converter's memory.
#ifndef SERVER_SIM_CONVERT_SOFT_H
#define SERVER_SIM_CONVERT_SOFT_H

#include "sim/convert/converter.h"

// soft_read.c
bool read_soft_body(converter *c, const msg_SoftBody *body, rw_soft_def *def);

/// `settings` are the body's, and become those of the change.
bool read_soft_change(converter *c, const msg_ChangeSoftBody *message, rw_soft_settings *settings,
                      rw_soft_change *change);

// soft_write.c
msg_SoftBody write_soft_body(converter *c, const rw_world *world, uint32_t id);

/// With only the id and the positions, unless it is to be whole.
msg_SoftBodyState write_soft_state(converter *c, const rw_world *world, uint32_t id, bool whole);

uint32_list write_soft_ids(converter *c, const rw_world *world);

void write_tears(converter *c, const rw_world *world, msg_Changes *changes);

#endif
