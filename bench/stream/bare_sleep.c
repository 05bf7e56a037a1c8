/// The most punctual that a tick can be on this machine: a thread that only sleeps until each.
/// Usage: bench_bare_sleep RATE SECONDS. It prints how many milliseconds late each was, a line
/// each.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <uv.h>

#include "base/low_latency.h"
#include "base/ticker.h"

int main(int count, char **arguments)
{
    long rate = count == 3 ? strtol(arguments[1], NULL, 10) : 0;
    double seconds = count == 3 ? strtod(arguments[2], NULL) : 0;
    if (rate < 1 || !(seconds > 0))
        return fputs("usage: bench_bare_sleep RATE SECONDS\n", stderr), 2;

    request_low_latency();
    ticker clock = ticker_start((uint32_t)rate, uv_hrtime());
    while ((double)clock.beats < seconds * (double)rate) {
        uint64_t due = ticker_deadline(&clock);
        struct timespec until = {(time_t)(due / SECOND), (long)(due % SECOND)};
        while (uv_hrtime() < due)
            clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
        uint64_t now = uv_hrtime();
        ticker_advance(&clock, now);
        printf("%.3f\n", (double)(now - due) / MILLISECOND);
    }
    return 0;
}
