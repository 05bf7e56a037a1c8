/// Applies a command that was accepted once, perhaps by another version, as far as it still goes.
#ifndef SERVER_SIM_REAPPLY_H
#define SERVER_SIM_REAPPLY_H

#include "sim/world.h"

/// The message is no batch. If it is refused now, the field at fault is scaled down or left out,
/// which alters the message. Whatever it adds gets `recorded_id`, unless that is 0, and uses up its
/// id even if it cannot be added. Returns whether it applied as it was.
bool reapply(command_context *context, msg_ClientMessage *message, uint32_t recorded_id);

#endif
