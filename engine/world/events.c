#include "world/events.h"

#include <string.h>

rw_event *rw_log_event(rw_event_log *log, rw_event_kind kind, uint32_t a, uint32_t b,
                       rw_vector point, rw_vector normal)
{
    bool swap = a > b && kind <= RW_CONTACT_HIT;
    rw_event *event = rw_append(&log->list);
    *event = (rw_event){.kind = kind, .a = swap ? b : a, .b = swap ? a : b};
    rw_vector_write(point, event->point);
    rw_vector_write(swap ? rw_negate(normal) : normal, event->normal);
    return event;
}

static int compare_events(const void *first, const void *second)
{
    const rw_event *x = first, *y = second;
    if (x->a != y->a)
        return RW_COMPARE(x->a, y->a);
    return x->b != y->b ? RW_COMPARE(x->b, y->b) : RW_COMPARE(x->kind, y->kind);
}

void rw_sort_events_from(rw_event_log *log, uint32_t first)
{
    rw_sort_from(&log->list, first, compare_events);
}

void rw_begin_tick_events(rw_event_log *log)
{
    uint32_t waiting = log->list.count - log->published;
    if (waiting == 0) {
        rw_clear_scratch(&log->list);
    } else {
        memmove(log->list.items, &log->list.items[log->published], waiting * sizeof(rw_event));
        log->list.count = waiting;
        rw_sort_events_from(log, 0);
    }
    log->published = 0;
    rw_clear_scratch(&log->escaped);
    rw_clear_scratch(&log->lost_joints);
}

void rw_end_tick_events(rw_event_log *log)
{
    rw_sort(&log->escaped, rw_compare_indices);
    rw_sort(&log->lost_joints, rw_compare_indices);
    log->published = log->list.count;
}

rw_event_log rw_event_log_copy(const rw_event_log *source)
{
    rw_event_log log = *source;
    rw_clone_array(&log.list);
    rw_clone_array(&log.escaped);
    rw_clone_array(&log.lost_joints);
    return log;
}

void rw_event_log_free(rw_event_log *log)
{
    rw_free(log->list.items);
    rw_free(log->escaped.items);
    rw_free(log->lost_joints.items);
}
