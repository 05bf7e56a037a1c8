#include "base/ticker.h"

static uint64_t time_of(const ticker *clock, uint64_t beats)
{
    return beats / clock->rate * SECOND + beats % clock->rate * SECOND / clock->rate;
}

ticker ticker_start(uint32_t rate, uint64_t now)
{
    return (ticker){.rate = rate, .epoch = now};
}

uint64_t ticker_deadline(const ticker *clock)
{
    return clock->epoch + time_of(clock, clock->beats + 1);
}

uint64_t ticker_advance(ticker *clock, uint64_t now)
{
    uint64_t latest = ticker_deadline(clock) + TICKER_SLACK;
    uint64_t lost = now > latest ? now - latest : 0;
    clock->epoch += lost;
    clock->beats++;
    return lost;
}

bool ticker_fires_at(const ticker *clock, uint32_t rate)
{
    return clock->beats % clock->rate * rate % clock->rate < rate;
}

bool beat_earns_tick(float *credit, float speed)
{
    *credit += speed;
    if (*credit < 1)
        return false;
    *credit -= 1;
    return true;
}

void average_tick_time(float *seconds, uint64_t duration)
{
    float weight = *seconds > 0 ? 1.0f / 16 : 1;
    *seconds += weight * ((float)duration / SECOND - *seconds);
}
