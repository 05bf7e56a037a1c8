/// What the worlds of a daemon share, beside their threads.
#ifndef SERVER_HOST_VENUE_H
#define SERVER_HOST_VENUE_H

#include "host/meters.h"
#include "host/settings.h"

typedef struct venue {
    host_settings settings;
    meters meters;
    _Atomic uint64_t memory_used;
    _Atomic uint64_t next_memory_reading, next_memory_trim;
} venue;

/// Whether the process is within its limit. Any thread may ask.
bool venue_has_memory(venue *shared, failure *why);

#endif
