/// What a world reports of itself as it moves.
#ifndef SERVER_SIM_CONVERT_STATE_H
#define SERVER_SIM_CONVERT_STATE_H

#include "sim/convert/converter.h"

msg_State write_state(converter *c, const rw_world *world);

msg_Snapshot write_snapshot(converter *c, const rw_world *world);

/// What the last tick changed by itself.
msg_Changes write_tick_changes(converter *c, const rw_world *world);

#endif
