#include "client/stream_group.h"

#include <stdlib.h>

#include "proto/protobuf.h"
#include "stream/budget.h"

enum {
    MAX_GROUPS = 256, ///< of a world, since each is encoded on the room's time
    DEFAULT_STEPS_PER_METRE = 512,
    DEFAULT_ROTOR_BITS = 9,
    MIN_ROTOR_BITS = 4,
    MAX_ROTOR_BITS = 20,
    /// A client may leave a second's frames unacknowledged, and at least this many.
    MIN_WINDOW = 8,
    ACKS_A_WINDOW = 4,
};

typedef struct stream_group {
    LIST_HEAD(, client) members;
    uint32_t rate, steps_per_metre, rotor_bits;
    interest interest;
    arena memory; ///< of the interest
    budget budget;
    compact_stream encoder; ///< all zeros until its first frame
} stream_group;

/// A frame that is encoded when the first client needs it.
typedef struct lazy_frame {
    buffer compact;
    message_buffer *encoded[ENCODING_COUNT];
} lazy_frame;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define EACH_MEMBER(each, group)                                                                   \
    for (struct client *each = LIST_FIRST(&(group)->members); each;                                \
         each = LIST_NEXT(each, stream.link))
// NOLINTEND(bugprone-macro-parentheses)

static uint32_t min_u32(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static uint32_t window_at(uint32_t rate)
{
    return rate > MIN_WINDOW ? rate : MIN_WINDOW;
}

static bool check_range(failure *why, const char *field, uint32_t value, uint32_t least,
                        uint32_t most)
{
    return (value >= least && value <= most) ||
           fail_field(why, field, "must be from %u to %u, but is %u", least, most, value);
}

/// All that decides the stream, with the defaults filled in.
static msg_Subscribe settings_of(const msg_Subscribe *wanted)
{
    return (msg_Subscribe){
        .has_rate = true,
        .rate = wanted->has_rate ? min_u32(wanted->rate, RW_MAX_TICK_RATE) : DEFAULT_SNAPSHOT_RATE,
        .has_steps_per_metre = true,
        .steps_per_metre =
            wanted->has_steps_per_metre ? wanted->steps_per_metre : DEFAULT_STEPS_PER_METRE,
        .has_rotor_bits = true,
        .rotor_bits = wanted->has_rotor_bits ? wanted->rotor_bits : DEFAULT_ROTOR_BITS,
        .has_interest = true,
        .interest = wanted->interest,
        .has_bits_per_second = wanted->has_bits_per_second,
        .bits_per_second = wanted->bits_per_second,
    };
}

/// The caller frees the group's memory, also if this fails.
static bool read_group(stream_group *group, const world *shown, const msg_Subscribe *settings,
                       failure *why)
{
    *group = (stream_group){
        .rate = settings->rate,
        .steps_per_metre = settings->steps_per_metre,
        .rotor_bits = settings->rotor_bits,
        .budget.bits_per_second = settings->bits_per_second,
    };
    converter c = world_converter(shown, &group->memory, why);
    return check_range(why, "stepsPerMetre", settings->steps_per_metre, 1, MAX_STEPS) &&
           check_range(why, "rotorBits", settings->rotor_bits, MIN_ROTOR_BITS, MAX_ROTOR_BITS) &&
           (!settings->has_bits_per_second ||
            check_range(why, "bitsPerSecond", settings->bits_per_second, MIN_BITS_PER_SECOND,
                        UINT32_MAX)) &&
           (read_interest(&c, shown->physics, shown->last_id, &settings->interest,
                          &group->interest) ||
            failure_within(why, "interest"));
}

void streams_unsubscribe(stream_groups *groups, struct client *client)
{
    stream_group *group = client->stream.group;
    if (!group)
        return;
    LIST_REMOVE(client, stream.link);
    free(client->stream.unacked);
    client->stream = (stream_cursor){0};
    if (LIST_EMPTY(&group->members)) {
        compact_free(&group->encoder);
        arena_free(&group->memory);
        map_remove(&groups->by_settings, group);
    }
}

static bool check_group_limit(const stream_groups *groups, const struct client *client, span key,
                              failure *why)
{
    const stream_group *own = client->stream.group;
    bool is_alone = own && LIST_FIRST(&own->members) == client && !LIST_NEXT(client, stream.link);
    return map_count(&groups->by_settings) < MAX_GROUPS || is_alone ||
           map_find(&groups->by_settings, key) ||
           fail(why, FAILURE_LIMIT,
                "the world has its limit of %d different compact streams; equal subscriptions "
                "share one",
                MAX_GROUPS);
}

/// Takes `fresh` over, and leaves it empty, unless there is an equal group already.
static bool join_group(stream_groups *groups, struct client *client, stream_group *fresh,
                       const msg_Subscribe *settings, failure *why)
{
    buffer key = {0};
    protobuf_encode(&msg_Subscribe_schema, settings, &key);
    bool ok = check_group_limit(groups, client, buffer_span(&key), why);
    if (ok) {
        streams_unsubscribe(groups, client);
        stream_group *group = map_ensure(&groups->by_settings, buffer_span(&key), sizeof *group);
        if (LIST_EMPTY(&group->members)) {
            *group = *fresh;
            *fresh = (stream_group){0};
        }
        client->stream.group = group;
        client->stream.unacked = allocate(window_at(group->rate) * sizeof(uint64_t));
        LIST_INSERT_HEAD(&group->members, client, stream.link);
    }
    buffer_free(&key);
    return ok;
}

static bool check_plain(const msg_Subscribe *wanted, failure *why)
{
    const char *field = wanted->has_steps_per_metre   ? "stepsPerMetre"
                        : wanted->has_rotor_bits      ? "rotorBits"
                        : wanted->has_interest        ? "interest"
                        : wanted->has_bits_per_second ? "bitsPerSecond"
                                                      : NULL;
    return !field || fail_field(why, field, "is for the compact stream, but compact is not set");
}

bool streams_subscribe(stream_groups *groups, const world *shown, struct client *client,
                       const msg_Subscribe *wanted, failure *why)
{
    msg_Subscribe settings = settings_of(wanted);
    stream_group fresh = {0};
    bool ok =
        wanted->compact ? read_group(&fresh, shown, &settings, why) : check_plain(wanted, why);
    if (ok && wanted->compact && settings.rate > 0)
        ok = join_group(groups, client, &fresh, &settings, why);
    else if (ok)
        streams_unsubscribe(groups, client);
    arena_free(&fresh.memory);
    return ok;
}

void streams_restart(stream_groups *groups)
{
    MAP_EACH (stream_group, group, &groups->by_settings) {
        compact_free(&group->encoder);
        interest_forget_world(&group->interest);
        EACH_MEMBER(each, group)
        {
            each->stream.sequence = 0;
            each->stream.unacked_count = 0;
        }
    }
}

void streams_note_changes(stream_groups *groups, const msg_Changes *changes)
{
    MAP_EACH (stream_group, group, &groups->by_settings) {
        if (group->budget.bits_per_second)
            budget_note_teleports(&group->encoder, changes);
    }
}

/// An acknowledgement only ever opens its own sender's window, so a false one needs no check.
static void take_ack(struct client *client)
{
    stream_cursor *cursor = &client->stream;
    uint64_t tick;
    if (!client_take_ack(client, &tick))
        return;
    while (cursor->unacked_count > 0 && cursor->unacked[cursor->first_unacked] <= tick) {
        cursor->first_unacked = (cursor->first_unacked + 1) % window_at(cursor->group->rate);
        cursor->unacked_count--;
    }
}

static bool is_in_step(const stream_cursor *cursor, uint64_t sequence)
{
    return cursor->sequence > 0 && cursor->sequence == sequence;
}

/// A key frame costs more than a delta, so a straggler waits until it is likely to stay in step.
static bool is_ready(struct client *client, uint32_t window)
{
    take_ack(client);
    if (client->is_follower)
        return false;
    const stream_cursor *cursor = &client->stream;
    uint32_t queued = send_queue_paced_count(&client->send_queue);
    if (is_in_step(cursor, cursor->group->encoder.sequence))
        return cursor->unacked_count < window && queued < SEND_QUEUE_PACED_LIMIT;
    return cursor->unacked_count <= window / 2 && queued == 0;
}

static message_buffer *encode_frame(lazy_frame *frame, uint64_t tick, encoding format)
{
    if (!frame->encoded[format]) {
        msg_Snapshot snapshot = {.tick = tick, .compact = buffer_span(&frame->compact)};
        frame->encoded[format] = message_encode(&SERVER_MESSAGE(snapshot, snapshot), format);
    }
    return frame->encoded[format];
}

static void send_frame(struct client *client, lazy_frame *frame, uint64_t tick)
{
    stream_cursor *cursor = &client->stream;
    uint32_t last = cursor->first_unacked + cursor->unacked_count++;
    cursor->unacked[last % window_at(cursor->group->rate)] = tick;
    cursor->sequence = cursor->group->encoder.sequence;
    send_queue_push_paced(&client->send_queue, encode_frame(frame, tick, client->encoding));
}

/// All stragglers share one key frame, with what the one that is furthest behind has missed.
static void distribute(stream_group *group, lazy_frame *delta, uint64_t tick)
{
    uint64_t previous = group->encoder.sequence - 1;
    uint64_t since = previous;
    EACH_MEMBER(each, group)
    {
        if (each->stream.is_ready && each->stream.sequence > 0 && each->stream.sequence < since)
            since = each->stream.sequence;
    }
    lazy_frame keys[2] = {0}; // for new members, and for stragglers
    EACH_MEMBER(each, group)
    {
        if (!each->stream.is_ready)
            continue;
        bool is_new = each->stream.sequence == 0;
        lazy_frame *frame = is_in_step(&each->stream, previous) ? delta : &keys[!is_new];
        if (frame->compact.size == 0)
            compact_write_key(&group->encoder, tick, is_new ? 0 : since, &frame->compact);
        send_frame(each, frame, tick);
    }
    lazy_frame *all[] = {delta, &keys[0], &keys[1]};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        buffer_free(&all[i]->compact);
        message_release_each(all[i]->encoded);
    }
}

static bool is_due(stream_group *group, uint32_t rate)
{
    if (group->budget.bits_per_second && !budget_earn(&group->budget, rate))
        return false;
    bool anyone = false;
    EACH_MEMBER(each, group)
    anyone |= each->stream.is_ready = is_ready(each, window_at(rate));
    return anyone;
}

static void send_to_group(stream_group *group, const view *seen, uint32_t rate)
{
    compact_stream *encoder = &group->encoder;
    bool has_budget = group->budget.bits_per_second && encoder->sequence > 0;
    if (encoder->sequence == 0)
        compact_start(encoder,
                      compact_grid(seen->dimension, group->steps_per_metre, group->rotor_bits));
    arena memory = {0};
    compact_aim(encoder, interest_select(&group->interest, seen, &memory));
    if (has_budget)
        budget_prioritize(&group->budget, encoder, &group->interest, &memory);
    lazy_frame delta = {0};
    bool wants_ack = encoder->sequence % (window_at(rate) / ACKS_A_WINDOW) == 0;
    compact_write_delta(encoder, seen->tick, wants_ack, &delta.compact);
    arena_free(&memory);
    if (has_budget)
        budget_spend(&group->budget,
                     encode_frame(&delta, seen->tick, ENCODING_PROTOBUF)->bytes.size);
    distribute(group, &delta, seen->tick);
}

void streams_send(stream_groups *groups, const world *shown, const ticker *clock)
{
    arena memory = {0};
    converter c = world_converter(shown, &memory, NULL);
    view seen = {0};
    MAP_EACH (stream_group, group, &groups->by_settings) {
        uint32_t rate = min_u32(group->rate, clock->rate);
        if (!ticker_fires_at(clock, rate) || !is_due(group, rate))
            continue;
        if (!seen.world)
            seen = view_read(&c, shown->physics);
        send_to_group(group, &seen, rate);
    }
    arena_free(&memory);
}
