/// Several commands as one transaction.
#ifndef SERVER_SIM_BATCH_H
#define SERVER_SIM_BATCH_H

#include "sim/commands.h"

enum {
    MAX_BATCH_COMMANDS = 65536,
};

/// Checks what does not depend on a world: how many commands there are, and of which kinds.
bool batch_check(const msg_Batch *batch, failure *why);

/// Applies all of the commands, or none.
bool batch_apply(command_context *context, const msg_Batch *batch);

#endif
