#include "cluster/world_stats.h"

enum {
    WORLDS_PER_MESSAGE = 100,
};

static const char topic[] = "news";

void world_stats_init(world_stats *self, assignments *known)
{
    *self = (world_stats){.assignments = known};
    uv_mutex_init(&self->lock);
}

void world_stats_put(world_stats *self, const msg_WorldInfo *report)
{
    const char *world = span_of(report->name).data;
    uv_mutex_lock(&self->lock);
    if (assignments_get(self->assignments, world).state != ASSIGNMENT_NONE) {
        buffer *kept = map_ensure(&self->reports, span_of(world), sizeof *kept);
        kept->size = 0;
        protobuf_encode(&msg_WorldInfo_schema, report, kept);
    }
    uv_mutex_unlock(&self->lock);
}

void world_stats_remove(world_stats *self, const char *world)
{
    uv_mutex_lock(&self->lock);
    buffer *kept = map_find(&self->reports, span_of(world));
    if (kept)
        buffer_free(kept);
    map_remove(&self->reports, kept);
    uv_mutex_unlock(&self->lock);
}

static void on_message(void *context, const nats_message *received)
{
    arena memory = {0};
    msg_WorldStats stats;
    failure unused;
    if (decode_versioned(&msg_WorldStats_schema, received->bytes, &stats, &memory, &unused)) {
        for (size_t i = 0; i < stats.worlds.count; i++)
            world_stats_put(context, &stats.worlds.items[i]);
    }
    arena_free(&memory);
}

bool world_stats_start(world_stats *self, nats_conn *conn, failure *why)
{
    self->subscription = nats_subscribe(conn, topic, on_message, self, why);
    return self->subscription != NULL;
}

void world_stats_stop(world_stats *self)
{
    nats_unsubscribe(self->subscription);
    self->subscription = NULL;
}

void world_stats_destroy(world_stats *self)
{
    MAP_EACH (buffer, each, &self->reports)
        buffer_free(each);
    map_free(&self->reports);
    uv_mutex_destroy(&self->lock);
}

void world_stats_publish(nats_conn *conn, msg_WorldList here)
{
    buffer bytes = {0};
    for (size_t first = 0; first < here.worlds.count; first += WORLDS_PER_MESSAGE) {
        size_t left = here.worlds.count - first;
        msg_WorldStats stats = {
            CLUSTER_FORMAT,
            {here.worlds.items + first, left < WORLDS_PER_MESSAGE ? left : WORLDS_PER_MESSAGE}};
        bytes.size = 0;
        protobuf_encode(&msg_WorldStats_schema, &stats, &bytes);
        nats_publish(conn, topic, buffer_span(&bytes));
    }
    buffer_free(&bytes);
}

static msg_WorldInfo look_up(world_stats *self, const char *world, arena *memory)
{
    msg_WorldInfo report;
    failure unused;
    uv_mutex_lock(&self->lock);
    const buffer *kept = map_find(&self->reports, span_of(world));
    if (!kept || !protobuf_decode(&msg_WorldInfo_schema, buffer_span(kept), &report, memory,
                                  SIZE_MAX, &unused))
        report = (msg_WorldInfo){.name = world};
    uv_mutex_unlock(&self->lock);
    return report;
}

msg_WorldList world_stats_list(world_stats *self, msg_WorldList here, arena *memory)
{
    msg_WorldList all = {0};
    assignment_list assigned = assignments_list(self->assignments, memory);
    for (size_t i = 0, next = 0; i < assigned.count; i++) {
        const char *world = assigned.items[i].world;
        while (next < here.worlds.count && strcmp(here.worlds.items[next].name, world) < 0)
            next++;
        if (next < here.worlds.count && strcmp(here.worlds.items[next].name, world) == 0)
            *LIST_APPEND(all.worlds, memory) = here.worlds.items[next];
        else if (assigned.items[i].assignment.state != ASSIGNMENT_CREATING)
            *LIST_APPEND(all.worlds, memory) = look_up(self, world, memory);
    }
    return all;
}
