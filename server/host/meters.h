/// What the worlds of a daemon have done, for its operator.
#ifndef SERVER_HOST_METERS_H
#define SERVER_HOST_METERS_H

#include <stdatomic.h>

#include "base/duration.h"
#include "base/failure.h"

enum {
    DURATION_CLASSES = 14,
    FAILURE_KINDS = FAILURE_UNAVAILABLE + 1,
};

/// From 1/8 ms to 512 ms. The last class has no bound.
static inline uint64_t duration_class_bound(int rank)
{
    return MILLISECOND / 8 << rank;
}

typedef struct histogram {
    uint64_t counts[DURATION_CLASSES]; ///< each of its own class alone
    uint64_t sum;                      ///< in nanoseconds
} histogram;

typedef struct host_figures {
    // As they are now, over all worlds.
    uint64_t worlds, overloaded_worlds, damaged_worlds, bodies, guests;
    // Since the start.
    histogram tick_time, tick_lateness; ///< of the ticks that the clock gave
    histogram commit_time;              ///< of the journal's writes, each of a group of records
    uint64_t failed_commits;
    uint64_t stored_bytes;
    uint64_t commands;                ///< that were answered
    uint64_t refusals[FAILURE_KINDS]; ///< by failure_kind
    uint64_t dropped_snapshots;
} host_figures;

typedef struct duration_meter {
    _Atomic uint64_t counts[DURATION_CLASSES];
    _Atomic uint64_t sum;
} duration_meter;

/// Where those figures are counted, by any thread.
typedef struct meters {
    duration_meter tick_time, tick_lateness, commit_time;
    _Atomic uint64_t failed_commits, stored_bytes, commands, dropped_snapshots;
    _Atomic uint64_t refusals[FAILURE_KINDS];
} meters;

void meter_note(duration_meter *meter, uint64_t duration);

/// Those that are counted since the start.
host_figures meters_read(const meters *counted);

#endif
