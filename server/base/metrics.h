/// What the worlds of a daemon have done, for its operator.
#ifndef SERVER_BASE_METRICS_H
#define SERVER_BASE_METRICS_H

#include <stdatomic.h>

#include "base/duration.h"
#include "base/failure.h"

enum {
    HISTOGRAM_BUCKETS = 14,
    FAILURE_KINDS = FAILURE_UNAVAILABLE + 1,
};

/// From 1/8 ms to 512 ms. The last bucket has no bound.
static inline uint64_t histogram_bound(int bucket)
{
    return MILLISECOND / 8 << bucket;
}

typedef struct histogram {
    uint64_t counts[HISTOGRAM_BUCKETS]; ///< each of its own bucket alone
    uint64_t sum;                       ///< in nanoseconds
} histogram;

typedef struct metrics_snapshot {
    // As they are now, over all worlds.
    uint64_t worlds, overloaded_worlds, damaged_worlds, bodies, clients;
    // Since the start.
    histogram tick_time, tick_lateness; ///< of the ticks that the clock gave
    histogram commit_time;              ///< of the journal's writes, each of a group of records
    uint64_t failed_commits;
    uint64_t stored_bytes;
    uint64_t commands;                ///< that were answered
    uint64_t refusals[FAILURE_KINDS]; ///< by failure_kind
    uint64_t dropped_snapshots;
} metrics_snapshot;

typedef struct atomic_histogram {
    _Atomic uint64_t counts[HISTOGRAM_BUCKETS];
    _Atomic uint64_t sum;
} atomic_histogram;

/// Where those figures are counted, by any thread.
typedef struct metrics {
    atomic_histogram tick_time, tick_lateness, commit_time;
    _Atomic uint64_t failed_commits, stored_bytes, commands, dropped_snapshots;
    _Atomic uint64_t refusals[FAILURE_KINDS];
} metrics;

void histogram_observe(atomic_histogram *meter, uint64_t duration);

/// Those that are counted since the start.
metrics_snapshot metrics_read(const metrics *counted);

#endif
