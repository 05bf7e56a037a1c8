/// Times are in nanoseconds, like uv_hrtime's.
#ifndef SERVER_BASE_DURATION_H
#define SERVER_BASE_DURATION_H

#include <stdint.h>

#define MILLISECOND UINT64_C(1000000)
#define SECOND (1000 * MILLISECOND)

#endif
