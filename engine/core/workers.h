/// Threads that share the stages of a step.
#ifndef RW_CORE_WORKERS_H
#define RW_CORE_WORKERS_H

#include <stdint.h>

typedef struct rw_workers rw_workers;

/// One of the `count` parts into which a job is cut.
typedef struct rw_slice {
    uint32_t index, count;
} rw_slice;

typedef struct rw_range {
    uint32_t begin, end;
} rw_range;

/// The items that fall to a slice.
static inline rw_range rw_range_of(rw_slice slice, uint32_t count)
{
    if (slice.count == 1)
        return (rw_range){0, count};
    return (rw_range){(uint32_t)((uint64_t)count * slice.index / slice.count),
                      (uint32_t)((uint64_t)count * (slice.index + 1) / slice.count)};
}

typedef void rw_job(void *context, rw_slice slice);

/// The caller counts as one of the threads, so for one thread this is NULL, which all functions
/// here take. If the system refuses a thread, the others do its work.
rw_workers *rw_workers_create(uint32_t threads);

void rw_workers_destroy(rw_workers *workers);

/// The most slices that a job is cut into.
uint32_t rw_workers_max_slices(const rw_workers *workers);

/// Runs a job of `count` items, and returns when it is done. No slice gets fewer than `grain`
/// items, so a small job stays on the calling thread. The result must not depend on the cut.
void rw_workers_run(rw_workers *workers, uint32_t count, uint32_t grain, rw_job *job,
                    void *context);

#endif
