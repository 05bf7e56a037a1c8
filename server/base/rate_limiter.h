/// A rate limiter by the generic cell rate algorithm (GCRA). Each use costs some time, and the
/// total may run ahead of the clock by no more than a burst. All times are in nanoseconds.
///
/// For N uses a second, the cost is SECOND / N. For one use in an interval, the cost and the burst
/// are both that interval.
#ifndef SERVER_BASE_RATE_LIMITER_H
#define SERVER_BASE_RATE_LIMITER_H

#include <stdbool.h>
#include <stdint.h>

/// One of all zeros is unused and ready.
typedef struct rate_limiter {
    uint64_t paid_off_at;
} rate_limiter;

/// How far the uses so far have run ahead of the clock.
static inline uint64_t rate_limiter_debt(const rate_limiter *self, uint64_t now)
{
    return self->paid_off_at > now ? self->paid_off_at - now : 0;
}

/// For a use that has already happened.
static inline void rate_limiter_charge(rate_limiter *self, uint64_t now, uint64_t cost)
{
    self->paid_off_at = now + rate_limiter_debt(self, now) + cost;
}

/// Charges for a use only if that stays within the burst, and says whether it did.
static inline bool rate_limiter_try(rate_limiter *self, uint64_t now, uint64_t cost, uint64_t burst)
{
    bool is_allowed = rate_limiter_debt(self, now) + cost <= burst;
    if (is_allowed)
        rate_limiter_charge(self, now, cost);
    return is_allowed;
}

#endif
