/// The events of the last tick, and those that wait for the next.
#ifndef RW_WORLD_EVENTS_H
#define RW_WORLD_EVENTS_H

#include "algebra/vector.h"

#include "core/memory.h"
#include "rotorwire/events.h"

typedef struct rw_event_log {
    RW_ARRAY(rw_event) list;
    uint32_t published; ///< how many belong to the last tick
    rw_indices escaped;
    rw_indices lost_joints;
} rw_event_log;

/// A contact's bodies may come in either order. The normal points from a to b.
rw_event *rw_log_event(rw_event_log *log, rw_event_kind kind, uint32_t a, uint32_t b,
                       rw_vector point, rw_vector normal);

/// Orders the events from this one on, which came in the order of some list.
void rw_sort_events_from(rw_event_log *log, uint32_t first);

/// Forgets the last tick's events.
void rw_begin_tick_events(rw_event_log *log);

/// Hands the events out.
void rw_end_tick_events(rw_event_log *log);

rw_event_log rw_event_log_copy(const rw_event_log *source);

void rw_event_log_free(rw_event_log *log);

#endif
