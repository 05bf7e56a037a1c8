#include "room/context.h"

#include <inttypes.h>
#include <malloc.h>

#include "base/cgroup.h"
#include "base/thread.h"

#define READING_INTERVAL (10 * MILLISECOND)
#define TRIM_INTERVAL SECOND

/// Half of what the machine or the control group has, which leaves a margin for work in progress.
static uint32_t default_memory_mib(void)
{
    uint64_t total = uv_get_total_memory();
    uint64_t granted = cgroup_memory_limit("/proc/self");
    return (uint32_t)((granted < total ? granted : total) / 2 >> 20);
}

room_settings default_room_settings(void)
{
    return (room_settings){
        .limits = {DEFAULT_WORLD_LIMITS, .cpu_time = thread_time},
        .max_worlds = MAX_WORLDS,
        .max_memory_mib = default_memory_mib(),
        .checkpoint_interval = 30,
    };
}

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

bool server_has_memory(server_context *server, failure *why)
{
    uint64_t limit = (uint64_t)server->settings.max_memory_mib << 20;
    if (server->memory_used > limit && is_time(&server->next_memory_trim, TRIM_INTERVAL))
        return_free_memory();
    if (is_time(&server->next_memory_reading, READING_INTERVAL))
        server->memory_used = resident_size();
    uint64_t used = server->memory_used;
    return used <= limit ||
           fail(why, FAILURE_LIMIT,
                "the server uses %" PRIu64 " MiB of memory, and adds nothing past %u MiB",
                (used >> 20) + 1, server->settings.max_memory_mib);
}
