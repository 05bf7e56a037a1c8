#include "room/context.h"

#include <inttypes.h>
#include <malloc.h>
#include <uv.h>

#define READING_INTERVAL (10 * MILLISECOND)
#define TRIM_INTERVAL SECOND

/// True for one caller in each interval.
static bool is_time(_Atomic uint64_t *next, uint64_t interval)
{
    uint64_t now = uv_hrtime(), due = *next;
    return now >= due && atomic_compare_exchange_strong(next, &due, now + interval);
}

static uint64_t resident_size(void)
{
    size_t size = 0;
    uv_resident_set_memory(&size);
    return size;
}

/// Until then, what a deleted world had may still count as used.
static void return_free_memory(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

bool server_has_memory(venue *shared, failure *why)
{
    uint64_t limit = (uint64_t)shared->settings.max_memory_mib << 20;
    if (shared->memory_used > limit && is_time(&shared->next_memory_trim, TRIM_INTERVAL))
        return_free_memory();
    if (is_time(&shared->next_memory_reading, READING_INTERVAL))
        shared->memory_used = resident_size();
    uint64_t used = shared->memory_used;
    return used <= limit ||
           fail(why, FAILURE_LIMIT,
                "the server uses %" PRIu64 " MiB of memory, and adds nothing past %u MiB",
                (used >> 20) + 1, shared->settings.max_memory_mib);
}
