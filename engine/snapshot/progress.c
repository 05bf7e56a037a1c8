#include "snapshot/sections.h"

#include "core/check.h"
#include "rotorwire/progress.h"

enum {
    VERSION = 2
};

/// The ends of contacts that changes since the last tick have caused.
static void serialize_waiting_events(rw_serializer *stream, rw_event_log *log)
{
    uint32_t count = rw_serialize_word(stream, log->list.count - log->published);
    if (stream->source)
        log->list.count = log->published = 0;
    for (uint32_t i = 0; i < count && !stream->error; i++) {
        rw_event event = stream->source ? (rw_event){0} : log->list.items[log->published + i];
        event.kind = rw_serialize_word(stream, event.kind == RW_SENSOR_LEAVE) ? RW_SENSOR_LEAVE
                                                                              : RW_CONTACT_END;
        event.a = rw_serialize_word(stream, event.a);
        event.b = rw_serialize_word(stream, event.b);
        if (stream->source)
            *rw_append(&log->list) = event;
    }
}

static void serialize_characters(rw_serializer *stream, rw_characters *characters)
{
    rw_serialize_constant(stream, characters->count, RW_OTHER_WORLD);
    for (rw_character_state *character = characters->items;
         character < characters->items + characters->count; character++) {
        uint32_t floor = rw_serialize_word(stream, character->floor);
        RW_SERIALIZE_FLOATS(stream, character->weight);
        RW_SERIALIZE_FLOATS(stream, character->floor_speed);
        RW_SERIALIZE_FLOATS(stream, character->carried);
        rw_require_position(stream, character->carried);
        if (stream->source)
            character->floor = floor;
    }
}

static void serialize_counters(rw_serializer *stream, rw_world *world)
{
    uint64_t low = rw_serialize_word(stream, (uint32_t)world->tick);
    uint64_t high = rw_serialize_word(stream, (uint32_t)(world->tick >> 32));
    uint32_t last_id = rw_serialize_word(stream, world->last_id);
    uint32_t last_stepped_id = rw_serialize_word(stream, world->last_stepped_id);
    if (stream->source &&
        rw_serializer_require(stream, last_id >= world->last_id, RW_OTHER_WORLD)) {
        world->tick = high << 32 | low;
        world->last_id = last_id;
        world->last_stepped_id = last_stepped_id;
    }
}

static void serialize_world(rw_serializer *stream, rw_world *world)
{
    stream->version = rw_serialize_word(stream, VERSION);
    rw_serializer_require(stream, stream->version >= 1 && stream->version <= VERSION,
                          "is of a later version than this engine reads");
    rw_serialize_constant(stream, RW_DIM, "is that of a world of another dimension");
    serialize_counters(stream, world);
    rw_serialize_bodies(stream, world);
    rw_serialize_pairs(stream, world);
    rw_serialize_joints(stream, world);
    rw_serialize_soft_bodies(stream, world);
    serialize_waiting_events(stream, &world->events);
    if (stream->version < 2)
        return;
    serialize_characters(stream, &world->characters);
    uint32_t repeat_budget = rw_serialize_word(stream, world->repeat_budget);
    if (stream->source)
        world->repeat_budget = repeat_budget;
}

void *rw_world_save_progress(const rw_world *world, size_t *size)
{
    rw_serializer stream = {0};
    serialize_world(&stream, (rw_world *)world); // which a serializer that writes leaves alone
    *size = stream.at;
    return stream.written;
}

void rw_world_expect_progress(rw_world *world)
{
    world->expects_progress = true;
}

rw_status rw_world_load_progress(rw_world *world, const void *bytes, size_t size, rw_error *error)
{
    if (world->tick > 0)
        return rw_fail(error, RW_INVALID, "progress", "needs a world that has had no tick");
    world->expects_progress = false;
    rw_serializer stream = {.source = size > 0 ? bytes : "", .size = size};
    serialize_world(&stream, world);
    if (!rw_serializer_require(&stream, stream.at == size, "goes on past its end"))
        return rw_fail(error, RW_INVALID, "progress", "%s", stream.error);
    return RW_OK;
}
