/// Steps a scene, and measures its compact stream beside plain snapshots, with and without zstd.
/// Usage: bench_bandwidth SECONDS RATE < SCENE. bandwidth.mjs runs it, and reads its JSON.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <zstd.h>

#include "base/duration.h"
#include "base/thread.h"
#include "base/ticker.h"
#include "proto/json.h"
#include "proto/message.h"
#include "sim/convert/state.h"
#include "sim/scene.h"
#include "stream/view.h"

#define CIRCLE_RADIUS 8.0 ///< m
#define CIRCLE_SPEED 4.0  ///< m/s
#define STEERING 2.0      ///< 1/s: how fast the player makes for its place on the circle

enum {
    STEPS_PER_METRE = 512,
    ROTOR_BITS = 9,
    PLAYER = 2,
};

typedef struct meter {
    compact_stream encoder, decoder;
    ZSTD_CCtx *zstd;
    double frames, awake, nodes;
    double compact_bytes, plain_bytes, zstd_bytes;
    double encoding_time, decoding_time;
    double position_error, rotor_error; ///< the worst, in steps
} meter;

static void give_up(const failure *why)
{
    fprintf(stderr, "bench_bandwidth: %s\n", failure_describe(why).text);
    exit(1);
}

/// The same rule as `steer` in scenes.mjs.
static void drive_player(rw_world *physics)
{
    rw_body_def player;
    rw_error error;
    if (rw_world_read_body(physics, PLAYER, &player, &error) || strcmp(player.name, "player") != 0)
        return;
    double seconds = (double)rw_world_tick(physics) / rw_world_settings(physics)->tick_rate;
    double angle = seconds * CIRCLE_SPEED / CIRCLE_RADIUS;
    double place[] = {CIRCLE_RADIUS * cos(angle), 0, CIRCLE_RADIUS * sin(angle)};
    double velocity[] = {-CIRCLE_SPEED * sin(angle), 0, CIRCLE_SPEED * cos(angle)};
    rw_impulse push = {0};
    for (int i = 0; i < 3; i += 2) {
        double wanted = velocity[i] + STEERING * (place[i] - player.position[i]);
        push.linear[i] = (float)(player.mass * (wanted - player.velocity[i]));
    }
    rw_world_apply_impulse(physics, PLAYER, &push, &error);
}

/// With the WebSocket's header.
static double wire_size(size_t size)
{
    return (double)size + (size < 126 ? 2 : size < 65536 ? 4 : 10);
}

static void measure_errors(meter *m, pose_list truth)
{
    const grid *on = &m->decoder.grid;
    for (size_t i = 0; i < truth.count; i++) {
        const pose *body = &truth.items[i];
        const track *tracks = m->decoder.bodies[i].tracks;
        size_t positions = (size_t)on->dimension * (body->nodes ? body->nodes : 1);
        for (size_t j = 0; j < track_count(on, body->nodes); j++) {
            double exact = j < positions ? (double)body->positions[j] * on->position_steps
                                         : (double)body->rotor[j - positions] * on->rotor_steps;
            double *worst = j < positions ? &m->position_error : &m->rotor_error;
            *worst = fmax(*worst, fabs((double)tracks[j].value - exact));
        }
        m->nodes += body->nodes;
    }
}

static void measure_compact(meter *m, const view *seen)
{
    buffer bytes = {0};
    failure why;
    uint64_t start = thread_time();
    compact_aim(&m->encoder, seen->poses);
    compact_write_delta(&m->encoder, seen->tick, false, &bytes);
    if (m->frames == 0) {
        bytes.size = 0;
        compact_write_key(&m->encoder, seen->tick, 0, &bytes);
    }
    uint64_t middle = thread_time();
    if (!compact_read(&m->decoder, seen->tick, buffer_span(&bytes), &why))
        give_up(&why);
    m->decoding_time += (double)(thread_time() - middle);
    m->encoding_time += (double)(middle - start);
    measure_errors(m, seen->poses);

    msg_Snapshot snapshot = {.tick = seen->tick, .compact = buffer_span(&bytes)};
    message_buffer *message =
        message_encode(&SERVER_MESSAGE(snapshot, snapshot), ENCODING_PROTOBUF);
    m->compact_bytes += wire_size(message->bytes.size);
    message_release(message);
    buffer_free(&bytes);
}

/// zstd sees the snapshots as one stream, so that it too can draw on earlier ones.
static void measure_plain(meter *m, converter *c, const rw_world *physics)
{
    message_buffer *message =
        message_encode(&SERVER_MESSAGE(snapshot, write_snapshot(c, physics)), ENCODING_PROTOBUF);
    size_t room = ZSTD_compressBound(message->bytes.size) + ZSTD_CStreamOutSize();
    ZSTD_outBuffer out = {arena_allocate(c->memory, room), room, 0};
    ZSTD_inBuffer in = {message->bytes.data, message->bytes.size, 0};
    if (ZSTD_compressStream2(m->zstd, &out, &in, ZSTD_e_flush) != 0)
        abort();
    m->plain_bytes += wire_size(message->bytes.size);
    m->zstd_bytes += wire_size(out.pos);
    message_release(message);
}

static void load_from_input(world *loaded)
{
    buffer text = {0};
    for (size_t got; (got = fread(buffer_reserve(&text, BUFSIZ), 1, BUFSIZ, stdin)) > 0;)
        text.size += got;
    arena memory = {0};
    msg_Scene scene;
    failure why;
    if (!json_decode(&msg_Scene_schema, buffer_span(&text), &scene, &memory, SIZE_MAX, &why) ||
        !world_load(loaded, &scene, (world_options){0}, &why))
        give_up(&why);
    arena_free(&memory);
    buffer_free(&text);
}

int main(int count, char **arguments)
{
    if (count != 3)
        return fputs("usage: bench_bandwidth SECONDS RATE < SCENE\n", stderr), 2;
    world played;
    load_from_input(&played);
    const rw_world_def *settings = rw_world_settings(played.physics);
    ticker clock = ticker_start(settings->tick_rate, 0);
    meter m = {.zstd = ZSTD_createCCtx()};
    compact_start(&m.encoder, compact_grid(settings->dimension, STEPS_PER_METRE, ROTOR_BITS));
    while ((double)clock.beats < strtod(arguments[1], NULL) * clock.rate) {
        drive_player(played.physics);
        rw_world_step(played.physics);
        ticker_advance(&clock, 0);
        if (!ticker_fires_at(&clock, (uint32_t)strtoul(arguments[2], NULL, 10)))
            continue;
        arena memory = {0};
        converter c = world_converter(&played, &memory, NULL);
        view seen = view_read(&c, played.physics);
        measure_compact(&m, &seen);
        measure_plain(&m, &c, played.physics);
        m.awake += rw_world_counts(played.physics).awake_bodies;
        m.frames++;
        arena_free(&memory);
    }
    printf("{\"awake\": %g, \"nodes\": %g, \"compact\": %g, \"plain\": %g, \"zstd\": %g, "
           "\"encodeNs\": %g, \"decodeNs\": %g, \"positionError\": %g, \"rotorError\": %g}\n",
           m.awake / m.frames, m.nodes / m.frames, m.compact_bytes / m.frames,
           m.plain_bytes / m.frames, m.zstd_bytes / m.frames, m.encoding_time / m.frames,
           m.decoding_time / m.frames, m.position_error, m.rotor_error);
    ZSTD_freeCCtx(m.zstd);
    compact_free(&m.encoder);
    compact_free(&m.decoder);
    world_free(&played);
    return 0;
}
