#include "base/metrics.h"

void histogram_observe(atomic_histogram *meter, uint64_t duration)
{
    int rank = 0;
    while (rank < HISTOGRAM_BUCKETS - 1 && duration > histogram_bound(rank))
        rank++;
    meter->counts[rank]++;
    meter->sum += duration;
}

static histogram read_durations(const atomic_histogram *meter)
{
    histogram read = {.sum = meter->sum};
    for (int rank = 0; rank < HISTOGRAM_BUCKETS; rank++)
        read.counts[rank] = meter->counts[rank];
    return read;
}

metrics_snapshot metrics_read(const metrics *counted)
{
    metrics_snapshot read = {
        .tick_time = read_durations(&counted->tick_time),
        .tick_lateness = read_durations(&counted->tick_lateness),
        .commit_time = read_durations(&counted->commit_time),
        .failed_commits = counted->failed_commits,
        .stored_bytes = counted->stored_bytes,
        .commands = counted->commands,
        .dropped_snapshots = counted->dropped_snapshots,
    };
    for (int kind = 0; kind < FAILURE_KINDS; kind++)
        read.refusals[kind] = counted->refusals[kind];
    return read;
}
