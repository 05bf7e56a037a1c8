#include "room/past.h"

#include <inttypes.h>
#include <stdlib.h>

#include "sim/commands.h"

static rw_mark **place_of(const past_ticks *past, const world *source, uint64_t tick)
{
    return &past->marks[tick % (source->history + 1)];
}

void past_note_tick(past_ticks *past, const world *ticked)
{
    if (ticked->history == 0)
        return;
    uint64_t tick = rw_world_tick(ticked->physics);
    if (!past->marks)
        *past = (past_ticks){allocate((ticked->history + 1) * sizeof(rw_mark *)), tick};
    rw_mark **place = place_of(past, ticked, tick);
    if (*place) {
        rw_world_free_mark(ticked->physics, *place);
        past->first_tick++;
    }
    *place = rw_world_mark(ticked->physics);
}

bool past_query(const past_ticks *past, command_context *context, const msg_ClientMessage *message)
{
    rw_world *physics = context->world->physics;
    uint64_t tick = 0;
    if (!past->marks || !query_names_tick(message, &tick) || tick >= rw_world_tick(physics))
        return command_apply(context, message);
    if (tick < past->first_tick)
        return fail_field(context->convert.why, "tick",
                          "is %" PRIu64 ", but the world's history starts at tick %" PRIu64, tick,
                          past->first_tick);
    rw_mark *present = rw_world_mark(physics);
    rw_world_rewind(physics, *place_of(past, context->world, tick));
    bool ok = command_apply(context, message);
    rw_world_rewind(physics, present);
    rw_world_free_mark(physics, present);
    return ok;
}

void past_forget(past_ticks *past, const world *ended)
{
    for (uint32_t i = 0; past->marks && i <= ended->history; i++) {
        if (past->marks[i])
            rw_world_free_mark(ended->physics, past->marks[i]);
    }
    free(past->marks);
    *past = (past_ticks){0};
}
