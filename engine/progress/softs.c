#include "progress/sections.h"

#include "core/check.h"
#include "soft/outline.h"

static void tape_nodes(rw_tape *tape, rw_soft_state *state)
{
    RW_TAPE_FLOATS(tape, state->origin);
    rw_require_place(tape, state->origin);
    bool too_fast = false;
    for (uint32_t node = 0; node < state->node_count; node++) {
        RW_TAPE_FLOATS(tape, state->particles[node].position);
        RW_TAPE_FLOATS(tape, state->particles[node].velocity);
        rw_require_place(tape, rw_node_position(state, node));
        too_fast |= tape->source && rw_check_length(NULL, "", state->particles[node].velocity.c,
                                                    RW_DIM, RW_MAX_SPEED) != RW_OK;
        if (state->smoothed)
            RW_TAPE_FLOATS(tape, state->smoothed[node]);
    }
    if (too_fast)
        rw_limit_nodes(state);
}

static void tape_rest(rw_tape *tape, rw_soft_state *state)
{
    RW_TAPE_FLOATS(tape, state->pace);
    RW_TAPE_FLOATS(tape, state->drift);
    for (uint32_t node = 0; node < state->node_count; node++)
        RW_TAPE_FLOATS(tape, state->still_at[node]);
}

static void tape_footholds(rw_tape *tape, rw_soft_state *state)
{
    uint32_t count = rw_tape_word(tape, state->footholds.count);
    for (uint32_t i = 0; i < count && !tape->fault; i++) {
        rw_foothold hold = tape->source ? (rw_foothold){0} : state->footholds.items[i];
        hold.body = rw_tape_word(tape, hold.body);
        hold.part = rw_tape_word(tape, hold.part);
        hold.count = rw_tape_word(tape, hold.count);
        RW_TAPE_FLOATS(tape, hold.weights);
        bool sound = hold.count > 0 && hold.count <= RW_DIM && hold.weights[0] > 0;
        RW_EACH_AXIS (k) {
            hold.nodes[k] = rw_tape_word(tape, hold.nodes[k]);
            sound &= hold.nodes[k] < state->node_count;
        }
        if (rw_tape_require(tape, sound, RW_OTHER_WORLD) && tape->source)
            *rw_append(&state->footholds) = hold;
    }
}

static void tape_touches(rw_tape *tape, rw_touches *touches)
{
    uint32_t count = rw_tape_word(tape, touches->count);
    for (uint32_t i = 0; i < count && !tape->fault; i++) {
        rw_touch touch = tape->source ? (rw_touch){0} : touches->items[i];
        touch.id = rw_tape_word(tape, touch.id);
        touch.sensor = rw_tape_word(tape, touch.sensor) != 0;
        if (tape->source)
            *rw_append(touches) = touch;
    }
}

static void tape_soft_body(rw_tape *tape, rw_world *world, rw_soft_body *body)
{
    rw_soft_state *state = &body->state;
    rw_tape_expect(tape, state->id, RW_OTHER_WORLD);
    rw_tape_expect(tape, state->model, RW_OTHER_WORLD);
    rw_tape_expect(tape, state->node_count, RW_OTHER_WORLD);
    bool awake = rw_tape_word(tape, state->awake);
    uint32_t resting = rw_tape_word(tape, state->resting);
    uint32_t recovering = rw_tape_word(tape, state->recovering);
    tape_nodes(tape, state);
    tape_footholds(tape, state);
    tape_touches(tape, &state->touches);
    if (tape->version < 2) // which did not keep how a rest began
        resting = 0;
    if (resting > 0)
        tape_rest(tape, state);
    if (!tape->source || tape->fault)
        return;
    state->resting = resting;
    state->recovering = recovering;
    state->awake = false; // as the list of those that are has been emptied
    rw_set_soft_awake(world, body, awake);
    rw_update_outline(world, body);
}

void rw_tape_soft_bodies(rw_tape *tape, rw_world *world)
{
    rw_softs *softs = world->softs;
    if (!rw_tape_expect(tape, softs ? softs->by_id.size : 0, RW_OTHER_WORLD) || !softs)
        return;
    if (tape->source)
        softs->awake.count = 0;
    RW_EACH_LISTED (slot, &softs->by_id)
        tape_soft_body(tape, world, softs->all.items[slot]);
}
