/// Looks after a running world that nobody looks after: resets it when that is due, and takes out
/// what players have added if that makes its ticks too long.
#ifndef SERVER_HOST_CARETAKER_H
#define SERVER_HOST_CARETAKER_H

#include "host/stage.h"

/// Of processor time. Players add nothing to a world whose ticks take longer.
#define HEAVY_TICK (100 * MILLISECOND)

/// All zeros is ready.
typedef struct caretaker {
    uint64_t next_reset; ///< or 0 if none is planned
    uint64_t excess;     ///< the time of the heavy ticks in a row
} caretaker;

/// For after a beat of the clock. `work` is the processor time of its tick.
void caretaker_attend(caretaker *self, stage *played, uint64_t now, uint64_t work);

#endif
