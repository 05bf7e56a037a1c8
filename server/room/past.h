/// A world's last ticks, for queries at what a client saw.
#ifndef SERVER_ROOM_PAST_H
#define SERVER_ROOM_PAST_H

#include "sim/world.h"

/// All zeros is empty and ready.
typedef struct past_ticks {
    rw_mark **marks; ///< a ring, by tick, with one more place than the world's history
    uint64_t first_tick;
} past_ticks;

/// After each tick.
void past_note_tick(past_ticks *past, const world *ticked);

/// Answers a query, at its tick if it names one.
bool past_query(const past_ticks *past, command_context *context, const msg_ClientMessage *message);

/// Before the world is freed.
void past_forget(past_ticks *past, const world *ended);

#endif
