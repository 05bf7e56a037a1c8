/// What the worlds of a daemon share, beside their threads.
#ifndef SERVER_ROOM_CONTEXT_H
#define SERVER_ROOM_CONTEXT_H

#include "base/metrics.h"
#include "room/settings.h"

typedef struct venue {
    room_settings settings;
    metrics metrics;
    _Atomic uint64_t memory_used;
    _Atomic uint64_t next_memory_reading, next_memory_trim;
} venue;

/// Whether the process is within its limit. Any thread may ask.
bool server_has_memory(venue *shared, failure *why);

#endif
