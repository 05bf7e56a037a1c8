/// Times are in nanoseconds, like uv_hrtime's.
#ifndef SERVER_BASE_DURATION_H
#define SERVER_BASE_DURATION_H

#include <stdint.h>
#include <time.h>

#define MILLISECOND UINT64_C(1000000)
#define SECOND (1000 * MILLISECOND)

/// How long a processor has worked for the calling thread.
static inline uint64_t thread_time(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

#endif
