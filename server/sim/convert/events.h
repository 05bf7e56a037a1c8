/// A tick's events, and a client's choice among them.
#ifndef SERVER_SIM_CONVERT_EVENTS_H
#define SERVER_SIM_CONVERT_EVENTS_H

#include "sim/convert/converter.h"

enum {
    MAX_FILTER_BODIES = 65536,
};

/// A filter of all zeros lets nothing through.
typedef struct event_filter {
    uint32_t kinds;     ///< a bit for each msg_Event_Kind
    uint32_list bodies; ///< ascending; empty for all
} event_filter;

/// The caller ends with event_filter_free, unless this fails.
bool read_event_filter(converter *c, const msg_EventFilter *message, event_filter *filter);

void event_filter_free(event_filter *filter);

bool event_filter_passes_all(const event_filter *filter);

/// Those of the last tick that pass the filter.
msg_Events write_events(converter *c, const rw_world *world, const event_filter *filter);

#endif
