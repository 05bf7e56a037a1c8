/// Telling a step's monitor what has just been done. Each report returns whether to go on.
#ifndef RW_WORLD_MONITOR_H
#define RW_WORLD_MONITOR_H

#include <stdatomic.h>

#include "world/world.h"

#include "rotorwire/monitor.h"

typedef struct rw_monitoring {
    rw_monitor *monitor;
    void *context;
    atomic_bool stopped;
} rw_monitoring;

static inline bool rw_call_monitor(rw_monitoring *monitoring, bool solving, uint64_t a, uint64_t b)
{
    if (!monitoring->stopped && !monitoring->monitor(monitoring->context, solving, a, b))
        monitoring->stopped = true;
    return !monitoring->stopped;
}

RW_INLINE bool rw_is_stopped(const rw_world *world)
{
    return world->monitoring && world->monitoring->stopped;
}

/// By user data.
RW_INLINE bool rw_report(const rw_world *world, uint64_t a, uint64_t b)
{
    return !world->monitoring || rw_call_monitor(world->monitoring, false, a, b);
}

/// By slots.
RW_INLINE bool rw_report_bodies(const rw_world *world, uint32_t a, uint32_t b)
{
    return !world->monitoring ||
           rw_report(world, rw_body_at(world, a)->user_data, rw_body_at(world, b)->user_data);
}

RW_INLINE bool rw_report_solving(const rw_world *world)
{
    return !world->monitoring || rw_call_monitor(world->monitoring, true, 0, 0);
}

#endif
