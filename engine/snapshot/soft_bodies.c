#include "snapshot/sections.h"

#include "core/check.h"
#include "soft/bounds.h"

static void serialize_nodes(rw_serializer *stream, rw_soft_state *state)
{
    RW_SERIALIZE_FLOATS(stream, state->origin);
    rw_require_position(stream, state->origin);
    bool too_fast = false;
    for (uint32_t node = 0; node < state->node_count; node++) {
        RW_SERIALIZE_FLOATS(stream, state->particles[node].position);
        RW_SERIALIZE_FLOATS(stream, state->particles[node].velocity);
        rw_require_position(stream, rw_node_position(state, node));
        too_fast |= stream->source && rw_check_length(NULL, "", state->particles[node].velocity.c,
                                                      RW_DIM, RW_MAX_SPEED) != RW_OK;
        if (state->smoothed)
            RW_SERIALIZE_FLOATS(stream, state->smoothed[node]);
    }
    if (too_fast)
        rw_limit_nodes(state);
}

static void serialize_rest(rw_serializer *stream, rw_soft_state *state)
{
    RW_SERIALIZE_FLOATS(stream, state->peak_speed);
    RW_SERIALIZE_FLOATS(stream, state->drift);
    for (uint32_t node = 0; node < state->node_count; node++)
        RW_SERIALIZE_FLOATS(stream, state->still_at[node]);
}

static void serialize_cached_contacts(rw_serializer *stream, rw_soft_state *state)
{
    uint32_t count = rw_serialize_word(stream, state->cached_contacts.count);
    for (uint32_t i = 0; i < count && !stream->error; i++) {
        rw_cached_contact cached =
            stream->source ? (rw_cached_contact){0} : state->cached_contacts.items[i];
        cached.body = rw_serialize_word(stream, cached.body);
        cached.part = rw_serialize_word(stream, cached.part);
        cached.count = rw_serialize_word(stream, cached.count);
        RW_SERIALIZE_FLOATS(stream, cached.weights);
        bool sound = cached.count > 0 && cached.count <= RW_DIM && cached.weights[0] > 0;
        RW_EACH_AXIS (k) {
            cached.nodes[k] = rw_serialize_word(stream, cached.nodes[k]);
            sound &= cached.nodes[k] < state->node_count;
        }
        if (rw_serializer_require(stream, sound, RW_OTHER_WORLD) && stream->source)
            *rw_append(&state->cached_contacts) = cached;
    }
}

static void serialize_touches(rw_serializer *stream, rw_touches *touches)
{
    uint32_t count = rw_serialize_word(stream, touches->count);
    for (uint32_t i = 0; i < count && !stream->error; i++) {
        rw_touch touch = stream->source ? (rw_touch){0} : touches->items[i];
        touch.id = rw_serialize_word(stream, touch.id);
        touch.sensor = rw_serialize_word(stream, touch.sensor) != 0;
        if (stream->source)
            *rw_append(touches) = touch;
    }
}

static void serialize_soft_body(rw_serializer *stream, rw_world *world, rw_soft_body *body)
{
    rw_soft_state *state = &body->state;
    rw_serialize_constant(stream, state->id, RW_OTHER_WORLD);
    rw_serialize_constant(stream, state->model, RW_OTHER_WORLD);
    rw_serialize_constant(stream, state->node_count, RW_OTHER_WORLD);
    bool awake = rw_serialize_word(stream, state->awake);
    uint32_t resting = rw_serialize_word(stream, state->resting);
    uint32_t recovering = rw_serialize_word(stream, state->recovering);
    serialize_nodes(stream, state);
    serialize_cached_contacts(stream, state);
    serialize_touches(stream, &state->touches);
    if (stream->version < 2) // which did not keep how a rest began
        resting = 0;
    if (resting > 0)
        serialize_rest(stream, state);
    if (!stream->source || stream->error)
        return;
    state->resting = resting;
    state->recovering = recovering;
    state->awake = false; // as the list of those that are has been emptied
    rw_set_soft_awake(world, body, awake);
    rw_update_soft_bounds(world, body);
}

void rw_serialize_soft_bodies(rw_serializer *stream, rw_world *world)
{
    rw_softs *softs = world->softs;
    if (!rw_serialize_constant(stream, softs ? softs->by_id.size : 0, RW_OTHER_WORLD) || !softs)
        return;
    if (stream->source)
        softs->awake.count = 0;
    RW_EACH_BY_ID (slot, &softs->by_id)
        serialize_soft_body(stream, world, softs->all.items[slot]);
}
