/// Keeps one player from slowing a world down for the rest. It finds out whose bodies or joints
/// take the time, and disables them. Nothing is deleted.
#ifndef SERVER_ROOM_WATCHDOG_H
#define SERVER_ROOM_WATCHDOG_H

#include <stdint.h>

#include "base/buffer.h"
#include "base/failure.h"

enum {
    MAX_BARRED_PLAYERS = 16,
};

struct stage;

/// All zeros is ready. Times are in nanoseconds.
typedef struct overload_guard {
    buffer samples;     ///< where the time of the last tick went
    uint64_t last_tick; ///< how long that took
    uint64_t mean_work; ///< the processor time of a tick by the clock
    uint64_t debt;      ///< by how much recent ticks have overrun their time
    bool is_slow;
    uint64_t closed_until; ///< before which no player adds anything
    struct {
        uint32_t account;
        uint64_t until;
    } barred[MAX_BARRED_PLAYERS];
    uint32_t barred_count; ///< ever, so the oldest gives way
    uint64_t next_warning;
} overload_guard;

/// Advances the world by a tick. One that players make too long is broken off, and is run again
/// without its cause.
void overload_step(struct stage *played);

/// For after a tick by the clock, which took this much processor time.
void overload_note_tick(struct stage *played, uint64_t work);

/// Whether the player may add to the world now.
bool overload_admits(const struct stage *played, const char *player, failure *why);

/// Leaves it ready.
void overload_forget(overload_guard *guard);

#endif
