#include "room/settings.h"

#include "base/cgroup.h"
#include "room/registry.h"
#include "sim/schedule.h"

/// Half of what the machine or the control group has, which leaves room for what is under way.
static uint32_t default_memory_mib(void)
{
    uint64_t total = uv_get_total_memory();
    uint64_t granted = cgroup_memory_limit("/proc/self");
    return (uint32_t)((granted < total ? granted : total) / 2 >> 20);
}

room_settings default_room_settings(void)
{
    return (room_settings){
        .limits = {.bodies = 100000,
                   .joints = 100000,
                   .contacts = 500000,
                   .hull_points = 4096,
                   .soft_nodes = 100000,
                   .schedules = MAX_APPOINTMENTS},
        .max_worlds = MAX_WORLDS,
        .max_memory_mib = default_memory_mib(),
        .checkpoint_interval = 30,
    };
}
