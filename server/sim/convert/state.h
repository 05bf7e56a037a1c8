/// What a world reports of itself as it moves.
#ifndef SERVER_SIM_CONVERT_STATE_H
#define SERVER_SIM_CONVERT_STATE_H

#include "proto/message.h"
#include "sim/convert/converter.h"

msg_State write_state(converter *c, const rw_world *world);

msg_Snapshot write_snapshot(converter *c, const rw_world *world);

/// What the last tick changed by itself.
msg_Changes write_tick_changes(converter *c, const rw_world *world);

/// Whether a changed body comes without its shape.
bool changes_lack_shapes(const msg_Changes *changes);

/// For a client that does not subscribe to them. Returns whether anything is left to tell it.
bool changes_drop_teleports(msg_Changes *changes);

/// The message for a client. One that does not keep shapes needs them added.
msg_ServerMessage compose_changes(converter *c, const rw_world *physics, msg_Changes changes,
                                  bool adds_shapes);

#endif
