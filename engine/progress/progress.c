#include "progress/sections.h"

#include "core/check.h"
#include "rotorwire/progress.h"

enum {
    VERSION = 2
};

/// The ends of contacts that changes since the last tick have caused.
static void tape_waiting_events(rw_tape *tape, rw_event_log *log)
{
    uint32_t count = rw_tape_word(tape, log->list.count - log->published);
    if (tape->source)
        log->list.count = log->published = 0;
    for (uint32_t i = 0; i < count && !tape->fault; i++) {
        rw_event event = tape->source ? (rw_event){0} : log->list.items[log->published + i];
        event.kind =
            rw_tape_word(tape, event.kind == RW_SENSOR_LEAVE) ? RW_SENSOR_LEAVE : RW_CONTACT_END;
        event.a = rw_tape_word(tape, event.a);
        event.b = rw_tape_word(tape, event.b);
        if (tape->source)
            *rw_append(&log->list) = event;
    }
}

static void tape_characters(rw_tape *tape, rw_roster *roster)
{
    rw_tape_expect(tape, roster->count, RW_OTHER_WORLD);
    for (rw_walker *walker = roster->items; walker < roster->items + roster->count; walker++) {
        uint32_t floor = rw_tape_word(tape, walker->floor);
        RW_TAPE_FLOATS(tape, walker->weight);
        RW_TAPE_FLOATS(tape, walker->floor_speed);
        RW_TAPE_FLOATS(tape, walker->carried);
        rw_require_place(tape, walker->carried);
        if (tape->source)
            walker->floor = floor;
    }
}

static void tape_counters(rw_tape *tape, rw_world *world)
{
    uint64_t low = rw_tape_word(tape, (uint32_t)world->tick);
    uint64_t high = rw_tape_word(tape, (uint32_t)(world->tick >> 32));
    uint32_t last_id = rw_tape_word(tape, world->last_id);
    uint32_t last_stepped_id = rw_tape_word(tape, world->last_stepped_id);
    if (tape->source && rw_tape_require(tape, last_id >= world->last_id, RW_OTHER_WORLD)) {
        world->tick = high << 32 | low;
        world->last_id = last_id;
        world->last_stepped_id = last_stepped_id;
    }
}

static void tape_world(rw_tape *tape, rw_world *world)
{
    tape->version = rw_tape_word(tape, VERSION);
    rw_tape_require(tape, tape->version >= 1 && tape->version <= VERSION,
                    "is of a later version than this engine reads");
    rw_tape_expect(tape, RW_DIM, "is that of a world of another dimension");
    tape_counters(tape, world);
    rw_tape_bodies(tape, world);
    rw_tape_pairs(tape, world);
    rw_tape_joints(tape, world);
    rw_tape_soft_bodies(tape, world);
    tape_waiting_events(tape, &world->events);
    if (tape->version < 2)
        return;
    tape_characters(tape, &world->characters);
    uint32_t spare_repeats = rw_tape_word(tape, world->spare_repeats);
    if (tape->source)
        world->spare_repeats = spare_repeats;
}

void *rw_world_save_progress(const rw_world *world, size_t *size)
{
    rw_tape tape = {0};
    tape_world(&tape, (rw_world *)world); // which a tape that writes leaves alone
    *size = tape.at;
    return tape.written;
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
    rw_tape tape = {.source = size > 0 ? bytes : "", .size = size};
    tape_world(&tape, world);
    if (!rw_tape_require(&tape, tape.at == size, "goes on past its end"))
        return rw_fail(error, RW_INVALID, "progress", "%s", tape.fault);
    return RW_OK;
}
