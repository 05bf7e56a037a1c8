#include "sim/convert/events.h"

#include <stdlib.h>

#define ALL_KINDS UINT32_MAX

static const struct {
    msg_Event_Kind kind;
    bool has_place;
    bool has_speed;
} forms[] = {
    [RW_CONTACT_BEGIN] = {.kind = msg_Event_Kind_CONTACT_BEGIN, .has_place = true},
    [RW_CONTACT_END] = {.kind = msg_Event_Kind_CONTACT_END},
    [RW_CONTACT_HIT] = {.kind = msg_Event_Kind_CONTACT_HIT, .has_place = true, .has_speed = true},
    [RW_SENSOR_ENTER] = {.kind = msg_Event_Kind_SENSOR_ENTER},
    [RW_SENSOR_LEAVE] = {.kind = msg_Event_Kind_SENSOR_LEAVE},
    [RW_JOINT_BROKEN] = {.kind = msg_Event_Kind_JOINT_BROKEN},
};

bool read_event_filter(converter *c, const msg_EventFilter *message, event_filter *filter)
{
    size_t count = message->bodies.count;
    if (!check_count(c->why, "bodies", count, MAX_FILTER_BODIES))
        return false;
    *filter = (event_filter){.kinds = message->kinds.count > 0 ? 0 : ALL_KINDS};
    for (size_t i = 0; i < message->kinds.count; i++)
        filter->kinds |= 1U << message->kinds.items[i];
    if (count > 0) {
        size_t size = count * sizeof(uint32_t);
        filter->bodies = (uint32_list){memcpy(allocate(size), message->bodies.items, size), count};
        ids_sort(filter->bodies);
    }
    return true;
}

void event_filter_free(event_filter *filter)
{
    free(filter->bodies.items);
    *filter = (event_filter){0};
}

bool event_filter_passes_all(const event_filter *filter)
{
    return filter->kinds == ALL_KINDS && filter->bodies.count == 0;
}

static bool passes(const event_filter *filter, const rw_event *event)
{
    return (filter->kinds >> forms[event->kind].kind & 1) &&
           (filter->bodies.count == 0 || ids_hold(filter->bodies, event->a) ||
            ids_hold(filter->bodies, event->b));
}

static msg_Event write_event(converter *c, const rw_event *event)
{
    msg_Event message = {
        .kind = forms[event->kind].kind,
        .a = event->a,
        .b = event->b,
        .has_speed = forms[event->kind].has_speed,
        .speed = event->speed,
        .has_impulse = forms[event->kind].has_speed,
        .impulse = event->impulse,
        .has_joint = event->joint != 0,
        .joint = event->joint,
    };
    if (message.has_joint)
        message.point = write_vector(c, event->point);
    if (forms[event->kind].has_place) {
        message.point = write_vector(c, event->point);
        message.normal = write_vector(c, event->normal);
    }
    return message;
}

msg_Events write_events(converter *c, const rw_world *world, const event_filter *filter)
{
    rw_events events = rw_world_events(world);
    msg_Events message = {.tick = rw_world_tick(world)};
    for (size_t i = 0; i < events.count; i++) {
        if (passes(filter, &events.items[i]))
            *LIST_APPEND(message.events, c->memory) = write_event(c, &events.items[i]);
    }
    return message;
}
