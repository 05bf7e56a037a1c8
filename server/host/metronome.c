#include "host/metronome.h"

static uint64_t time_of(const metronome *clock, uint64_t beats)
{
    return beats / clock->rate * SECOND + beats % clock->rate * SECOND / clock->rate;
}

metronome metronome_start(uint32_t rate, uint64_t now)
{
    return (metronome){.rate = rate, .epoch = now};
}

uint64_t metronome_deadline(const metronome *clock)
{
    return clock->epoch + time_of(clock, clock->beats + 1);
}

uint64_t metronome_beat(metronome *clock, uint64_t now)
{
    uint64_t latest = metronome_deadline(clock) + METRONOME_SLACK;
    uint64_t lost = now > latest ? now - latest : 0;
    clock->epoch += lost;
    clock->beats++;
    return lost;
}

bool metronome_strikes(const metronome *clock, uint32_t rate)
{
    return clock->beats % clock->rate * rate % clock->rate < rate;
}
