#include "client/stream_group.h"

#include <stdlib.h>

#include "client/broadcast.h"
#include "proto/protobuf.h"
#include "stream/budget.h"

enum {
    DEFAULT_STEPS_PER_METRE = 512,
    DEFAULT_ROTOR_BITS = 9,
    MIN_ROTOR_BITS = 4,
    MAX_ROTOR_BITS = 20,
    /// A client may leave a second's frames unacknowledged, and at least this many.
    MIN_WINDOW = 8,
    ACKS_A_WINDOW = 4,
};

typedef struct channel {
    LIST_ENTRY(channel) link;
    LIST_HEAD(, client) clients;
    buffer terms; ///< the subscription as protobuf, by which equal ones are found
    uint32_t rate, steps_per_metre, rotor_bits;
    interest interest;
    arena memory; ///< of the interest
    budget budget;
    compact_stream stream; ///< all zeros until its first frame
} channel;

/// A frame that is made when the first client needs it.
typedef struct bulletin {
    buffer compact;
    message_buffer *frames[ENCODING_COUNT];
} bulletin;

static uint32_t smaller(uint32_t a, uint32_t b)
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
static msg_Subscribe terms_of(const msg_Subscribe *wish)
{
    return (msg_Subscribe){
        .has_rate = true,
        .rate = wish->has_rate ? smaller(wish->rate, RW_MAX_TICK_RATE) : DEFAULT_SNAPSHOT_RATE,
        .has_steps_per_metre = true,
        .steps_per_metre =
            wish->has_steps_per_metre ? wish->steps_per_metre : DEFAULT_STEPS_PER_METRE,
        .has_rotor_bits = true,
        .rotor_bits = wish->has_rotor_bits ? wish->rotor_bits : DEFAULT_ROTOR_BITS,
        .has_interest = true,
        .interest = wish->interest,
        .has_bits_per_second = wish->has_bits_per_second,
        .bits_per_second = wish->bits_per_second,
    };
}

static bool channel_open(channel *opened, const world *shown, const msg_Subscribe *terms,
                         failure *why)
{
    *opened = (channel){
        .rate = terms->rate,
        .steps_per_metre = terms->steps_per_metre,
        .rotor_bits = terms->rotor_bits,
        .budget.bits_per_second = terms->bits_per_second,
    };
    converter c = world_converter(shown, &opened->memory, why);
    if (!check_range(why, "stepsPerMetre", terms->steps_per_metre, 1, MAX_STEPS) ||
        !check_range(why, "rotorBits", terms->rotor_bits, MIN_ROTOR_BITS, MAX_ROTOR_BITS) ||
        (terms->has_bits_per_second && !check_range(why, "bitsPerSecond", terms->bits_per_second,
                                                    MIN_BITS_PER_SECOND, UINT32_MAX)))
        return false;
    if (!read_interest(&c, shown->physics, shown->last_id, &terms->interest, &opened->interest))
        return failure_within(why, "interest");
    protobuf_encode(&msg_Subscribe_schema, terms, &opened->terms);
    return true;
}

static void channel_free(channel *freed)
{
    compact_free(&freed->stream);
    buffer_free(&freed->terms);
    arena_free(&freed->memory);
    free(freed);
}

static channel *find_equal(const lineup *all, const channel *wanted)
{
    for (channel *each = LIST_FIRST(&all->channels); each; each = LIST_NEXT(each, link)) {
        if (each->terms.size == wanted->terms.size &&
            memcmp(each->terms.data, wanted->terms.data, wanted->terms.size) == 0)
            return each;
    }
    return NULL;
}

static bool sits_alone(const struct client *viewer)
{
    const channel *own = viewer->seat.channel;
    return own && LIST_FIRST(&own->clients) == viewer && !LIST_NEXT(viewer, seat.link);
}

void lineup_drop(lineup *all, struct client *viewer)
{
    channel *left = viewer->seat.channel;
    if (!left)
        return;
    LIST_REMOVE(viewer, seat.link);
    free(viewer->seat.unread);
    viewer->seat = (seat){0};
    if (LIST_EMPTY(&left->clients)) {
        LIST_REMOVE(left, link);
        all->count--;
        channel_free(left);
    }
}

/// Takes over the channel, and uses an equal one in its place if there is one.
static void take_seat(lineup *all, struct client *viewer, channel *wanted)
{
    channel *equal = find_equal(all, wanted);
    if (equal) {
        channel_free(wanted);
        wanted = equal;
    } else {
        LIST_INSERT_HEAD(&all->channels, wanted, link);
        all->count++;
    }
    viewer->seat.channel = wanted;
    viewer->seat.unread = allocate(window_at(wanted->rate) * sizeof(uint64_t));
    LIST_INSERT_HEAD(&wanted->clients, viewer, seat.link);
}

static bool check_plain(const msg_Subscribe *wish, failure *why)
{
    const char *field = wish->has_steps_per_metre   ? "stepsPerMetre"
                        : wish->has_rotor_bits      ? "rotorBits"
                        : wish->has_interest        ? "interest"
                        : wish->has_bits_per_second ? "bitsPerSecond"
                                                    : NULL;
    return !field || fail_field(why, field, "is for the compact stream, but compact is not set");
}

bool lineup_tune(lineup *all, const world *shown, struct client *viewer, const msg_Subscribe *wish,
                 failure *why)
{
    msg_Subscribe terms = terms_of(wish);
    channel *wanted = allocate(sizeof *wanted);
    bool ok = wish->compact ? channel_open(wanted, shown, &terms, why) : check_plain(wish, why);
    bool needs_seat = wish->compact && terms.rate > 0;
    if (ok && needs_seat && all->count == MAX_CHANNELS && !sits_alone(viewer) &&
        !find_equal(all, wanted))
        ok = fail(why, FAILURE_LIMIT,
                  "the world has its limit of %d different compact streams; equal subscriptions "
                  "share one",
                  MAX_CHANNELS);
    if (ok)
        lineup_drop(all, viewer);
    if (ok && needs_seat)
        take_seat(all, viewer, wanted);
    else
        channel_free(wanted);
    return ok;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define EACH_VIEWER(each, of)                                                                      \
    for (struct client *each = LIST_FIRST(&(of)->clients); each; each = LIST_NEXT(each, seat.link))
// NOLINTEND(bugprone-macro-parentheses)

void lineup_restart(lineup *all)
{
    for (channel *each = LIST_FIRST(&all->channels); each; each = LIST_NEXT(each, link)) {
        compact_free(&each->stream);
        interest_forget_world(&each->interest);
        EACH_VIEWER(viewer, each)
        {
            viewer->seat.sequence = 0;
            viewer->seat.unread_count = 0;
        }
    }
}

/// An acknowledgement only ever opens its own sender's window, so a false one needs no check.
static void take_ack(struct client *viewer)
{
    seat *place = &viewer->seat;
    uint64_t tick;
    if (!client_take_ack(viewer, &tick))
        return;
    while (place->unread_count > 0 && place->unread[place->first_unread] <= tick) {
        place->first_unread = (place->first_unread + 1) % window_at(place->channel->rate);
        place->unread_count--;
    }
}

static bool is_in_step(const seat *place, uint64_t sequence)
{
    return place->sequence > 0 && place->sequence == sequence;
}

/// A key frame costs more than a delta, so a straggler waits until it has room to stay in step.
static bool has_room(struct client *viewer, uint32_t window)
{
    take_ack(viewer);
    const seat *place = &viewer->seat;
    uint32_t waiting = send_queue_paced_count(&viewer->send_queue);
    if (is_in_step(place, place->channel->stream.sequence))
        return place->unread_count < window && waiting < SEND_QUEUE_PACED_LIMIT;
    return place->unread_count <= window / 2 && waiting == 0;
}

static message_buffer *frame_of(bulletin *news, uint64_t tick, encoding format)
{
    if (!news->frames[format]) {
        msg_Snapshot snapshot = {.tick = tick, .compact = buffer_span(&news->compact)};
        news->frames[format] = message_encode(&SERVER_MESSAGE(snapshot, snapshot), format);
    }
    return news->frames[format];
}

static void deliver(struct client *viewer, bulletin *news, uint64_t tick)
{
    seat *place = &viewer->seat;
    uint32_t last = place->first_unread + place->unread_count++;
    place->unread[last % window_at(place->channel->rate)] = tick;
    place->sequence = place->channel->stream.sequence;
    send_queue_push_paced(&viewer->send_queue, frame_of(news, tick, viewer->encoding));
}

/// All stragglers share one key frame, with what the one that is furthest behind has missed.
static void distribute(channel *source, bulletin *delta, uint64_t tick)
{
    uint64_t previous = source->stream.sequence - 1;
    uint64_t since = previous;
    EACH_VIEWER(viewer, source)
    {
        if (viewer->seat.has_room && viewer->seat.sequence > 0 && viewer->seat.sequence < since)
            since = viewer->seat.sequence;
    }
    bulletin keys[2] = {0}; // for newcomers, and for stragglers
    EACH_VIEWER(viewer, source)
    {
        if (!viewer->seat.has_room)
            continue;
        bool is_new = viewer->seat.sequence == 0;
        bulletin *news = is_in_step(&viewer->seat, previous) ? delta : &keys[!is_new];
        if (news->compact.size == 0)
            compact_write_key(&source->stream, tick, is_new ? 0 : since, &news->compact);
        deliver(viewer, news, tick);
    }
    bulletin *all[] = {delta, &keys[0], &keys[1]};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        buffer_free(&all[i]->compact);
        for (int format = 0; format < ENCODING_COUNT; format++)
            message_release(all[i]->frames[format]);
    }
}

static bool is_due(channel *source, uint32_t rate)
{
    if (source->budget.bits_per_second && !budget_earn(&source->budget, rate))
        return false;
    bool anyone = false;
    EACH_VIEWER(viewer, source)
    anyone |= viewer->seat.has_room = has_room(viewer, window_at(rate));
    return anyone;
}

static void channel_send(channel *source, const view *seen, uint32_t rate)
{
    compact_stream *stream = &source->stream;
    bool is_rationed = source->budget.bits_per_second && stream->sequence > 0;
    if (stream->sequence == 0)
        compact_start(stream,
                      compact_grid(seen->dimension, source->steps_per_metre, source->rotor_bits));
    arena memory = {0};
    compact_aim(stream, interest_select(&source->interest, seen, &memory));
    if (is_rationed)
        budget_ration(&source->budget, stream, &source->interest, &memory);
    bulletin delta = {0};
    bool wants_ack = stream->sequence % (window_at(rate) / ACKS_A_WINDOW) == 0;
    compact_write_delta(stream, seen->tick, wants_ack, &delta.compact);
    arena_free(&memory);
    if (is_rationed)
        budget_spend(&source->budget, frame_of(&delta, seen->tick, ENCODING_PROTOBUF)->bytes.size);
    distribute(source, &delta, seen->tick);
}

void lineup_send(lineup *all, const world *shown, const ticker *clock)
{
    arena memory = {0};
    converter c = world_converter(shown, &memory, NULL);
    view seen = {0};
    for (channel *each = LIST_FIRST(&all->channels); each; each = LIST_NEXT(each, link)) {
        uint32_t rate = smaller(each->rate, clock->rate);
        if (!ticker_fires_at(clock, rate) || !is_due(each, rate))
            continue;
        if (!seen.world)
            seen = view_read(&c, shown->physics);
        channel_send(each, &seen, rate);
    }
    arena_free(&memory);
}
