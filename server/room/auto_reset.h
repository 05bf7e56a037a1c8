/// Resets a running world on a schedule, or some time after its last change.
#ifndef SERVER_ROOM_AUTO_RESET_H
#define SERVER_ROOM_AUTO_RESET_H

#include "room/state.h"

/// For after a tick by the clock. `next_reset` is the caller's to keep, and starts at 0.
void reset_if_due(stage *played, uint64_t *next_reset, uint64_t now);

#endif
