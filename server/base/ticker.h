/// Beats at a fixed rate against absolute deadlines, so that lateness does not add up.
#ifndef SERVER_BASE_TICKER_H
#define SERVER_BASE_TICKER_H

#include <stdbool.h>

#include "base/duration.h"

/// Lateness up to this is caught up. The rest is given up, so there is never a debt of beats.
#define TICKER_SLACK (100 * MILLISECOND)

static inline uint64_t later_of(uint64_t time, uint64_t other)
{
    return time > other ? time : other;
}

static inline uint64_t sooner_of(uint64_t time, uint64_t other)
{
    return time < other ? time : other;
}

typedef struct ticker {
    uint32_t rate;  ///< beats a second
    uint64_t beats; ///< so far
    uint64_t epoch; ///< when beat 0 would have been
} ticker;

/// The first beat is due one period from `now`.
ticker ticker_start(uint32_t rate, uint64_t now);

uint64_t ticker_deadline(const ticker *clock);

/// Counts the beat that is due. Returns the time that was given up.
uint64_t ticker_advance(ticker *clock, uint64_t now);

/// Whether the last beat is one of `rate` evenly spread beats a second. All who ask with the same
/// rate get the same beats.
bool ticker_fires_at(const ticker *clock, uint32_t rate);

/// Adds a beat to `credit`, and says whether that pays for a tick. `speed` is the ticks that a beat
/// is worth: 1, or less in slow motion.
bool beat_earns_tick(float *credit, float speed);

/// Takes a tick's duration into the average of the last few, which is 0 before the first.
void average_tick_time(float *seconds, uint64_t duration);

#endif
