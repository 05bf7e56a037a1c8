/// All or nothing: changes are made to the real world, which goes back if one of them fails.
///
/// A world goes back by restoring a snapshot, and doing again what it has done since. A snapshot
/// serves until that would take several times as long as taking a new one. So transactions add a
/// fixed share to the cost of what the world does anyway, however large it is.
#ifndef SERVER_SIM_TRANSACTION_H
#define SERVER_SIM_TRANSACTION_H

#include "sim/commands.h"

void transaction_begin(world *changed);

/// For a command that has changed the world, and may yet fail.
void transaction_touch(world *changed);

/// Keeps the changes or undoes them, and returns `keep`. If a transaction inside another one is not
/// kept, the outer one must not be either.
bool transaction_end(world *changed, bool keep);

/// For a change that is neither a command nor a tick, outside a transaction.
void savepoint_drop(world *changed);

#endif
