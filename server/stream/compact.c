#include "stream/compact.h"

#include <math.h>
#include <stdlib.h>

enum {
    VERSION_SHIFT = 4,
    FLAG_KEY = 1,
    FLAG_ACK = 2,
    CHECK_SIZE = 4,
    CHANCE_COUNT = sizeof(compact_model) / sizeof(chance),
};

#define MAX_SEQUENCE (UINT64_C(1) << 47)

typedef struct frame_coder {
    motion_coder motion;
    compact_model *model;
    compact_stream *stream;
} frame_coder;

static chance *chances_of(compact_model *model)
{
    return (chance *)model;
}

static void forget(compact_model *model)
{
    for (size_t i = 0; i < CHANCE_COUNT; i++)
        chances_of(model)[i] = EVEN_CHANCE;
}

grid compact_grid(uint32_t dimension, uint32_t steps_per_metre, uint32_t rotor_bits)
{
    return (grid){dimension, steps_per_metre, (uint32_t)lround(ldexp(M_SQRT1_2, (int)rotor_bits))};
}

void compact_start(compact_stream *stream, grid on)
{
    *stream = (compact_stream){.grid = on};
    forget(&stream->model);
}

/// Lists of bodies grow in a buffer, since a decoder cannot trust a count that it has only read.
static void adopt_bodies(compact_stream *stream, buffer list)
{
    free(stream->bodies);
    stream->bodies = (tracked_body *)list.data;
    stream->count = list.size / sizeof(tracked_body);
}

static void replace_bodies(compact_stream *stream, buffer list)
{
    for (size_t i = 0; i < stream->count; i++)
        free(stream->bodies[i].tracks);
    adopt_bodies(stream, list);
}

void compact_free(compact_stream *stream)
{
    replace_bodies(stream, (buffer){0});
    *stream = (compact_stream){0};
}

void compact_aim(compact_stream *stream, pose_list goals)
{
    stream->goals = goals;
    for (size_t i = 0, next = 0; i < stream->count; i++) {
        tracked_body *body = &stream->bodies[i];
        while (next < goals.count && goals.items[next].id < body->id)
            next++;
        bool stays = next < goals.count && goals.items[next].id == body->id &&
                     goals.items[next].nodes == body->nodes;
        body->goal = stays ? &goals.items[next] : NULL;
        body->moves = stays && !body_is_at_goal(&stream->grid, body);
    }
}

static bool is_writing(const frame_coder *f)
{
    return f->motion.bits.out != NULL;
}

static bool is_sound(const frame_coder *f)
{
    return !f->motion.bits.broken;
}

static void require(frame_coder *f, bool condition)
{
    f->motion.bits.broken |= !condition;
}

static uint64_t code_amount(frame_coder *f, uint64_t amount, uint64_t most)
{
    return code_count(&f->motion.bits, &f->model->amount, amount, most);
}

/// Ids ascend, so each is coded by how many it passes over.
static void code_identity(frame_coder *f, tracked_body *body, uint32_t *last_id)
{
    coder *bits = &f->motion.bits;
    uint64_t id =
        *last_id + 1ULL + code_count(bits, &f->model->id, body->id - *last_id - 1U, UINT32_MAX);
    require(f, id <= UINT32_MAX);
    body->id = *last_id = (uint32_t)id;
    body->nodes = (uint32_t)code_count(bits, &f->model->nodes, body->nodes, MAX_NODES);
}

static void give_tracks(const grid *on, tracked_body *body)
{
    body->tracks = allocate(track_count(on, body->nodes) * sizeof(track));
}

static void code_removals(frame_coder *f)
{
    compact_stream *stream = f->stream;
    size_t amount = 0;
    for (size_t i = 0; i < stream->count; i++)
        amount += !stream->bodies[i].goal;
    amount = code_amount(f, amount, stream->count);
    if (amount == 0)
        return;
    for (size_t next = 0; amount > 0; amount--, next++) {
        size_t gap = 0;
        while (is_writing(f) && stream->bodies[next + gap].goal)
            gap++;
        next += code_count(&f->motion.bits, &f->model->index, gap, stream->count);
        require(f, next < stream->count);
        if (!is_sound(f))
            break;
        free(stream->bodies[next].tracks);
        stream->bodies[next].tracks = NULL;
    }
    size_t kept = 0;
    for (size_t i = 0; i < stream->count; i++) {
        if (stream->bodies[i].tracks)
            stream->bodies[kept++] = stream->bodies[i];
    }
    stream->count = kept;
}

/// Which of the cold bodies from `start` on is the first to move, from 1, or 0 for none.
static uint64_t code_skip(frame_coder *f, size_t start)
{
    const compact_stream *stream = f->stream;
    uint64_t skip = 0;
    for (size_t i = start, cold = 0; is_writing(f) && i < stream->count && !skip; i++) {
        if (stream->bodies[i].idle == COLD) {
            cold++;
            skip = stream->bodies[i].moves ? cold : 0;
        }
    }
    return code_count(&f->motion.bits, &f->model->skip, skip, stream->count);
}

static void code_moves(frame_coder *f)
{
    compact_stream *stream = f->stream;
    uint64_t skip = code_skip(f, 0);
    for (size_t i = 0; i < stream->count && is_sound(f); i++) {
        tracked_body *body = &stream->bodies[i];
        if (body->idle == COLD) {
            if (skip == 0 || --skip > 0)
                continue;
            code_move(&f->motion, body);
            skip = code_skip(f, i + 1);
        } else if (code_bit(&f->motion.bits, &f->model->moves[body->idle], body->moves)) {
            code_move(&f->motion, body);
        } else {
            body_stay(&stream->grid, body);
        }
        body->changed = stream->sequence;
    }
    require(f, skip == 0);
}

static void code_additions(frame_coder *f)
{
    compact_stream *stream = f->stream;
    size_t amount =
        code_amount(f, stream->goals.count - (is_writing(f) ? stream->count : 0), UINT32_MAX);
    if (amount == 0)
        return;
    buffer merged = {0};
    size_t old = 0;
    for (uint32_t last_id = 0; amount > 0 && is_sound(f); amount--) {
        tracked_body added = {.idle = 1, .changed = stream->sequence};
        if (is_writing(f)) {
            added.goal = stream->goals.items + merged.size / sizeof added;
            for (size_t i = old; i < stream->count && stream->bodies[i].goal == added.goal; i++)
                added.goal++;
            added.id = added.goal->id;
            added.nodes = added.goal->nodes;
        }
        code_identity(f, &added, &last_id);
        give_tracks(&stream->grid, &added);
        body_snap(&stream->grid, &added);
        code_place(&f->motion, &added);
        for (; old < stream->count && stream->bodies[old].id <= added.id; old++) {
            require(f, stream->bodies[old].id != added.id);
            buffer_append(&merged, &stream->bodies[old], sizeof added);
        }
        buffer_append(&merged, &added, sizeof added);
    }
    for (; old < stream->count; old++)
        buffer_append(&merged, &stream->bodies[old], sizeof(tracked_body));
    adopt_bodies(stream, merged);
}

static bool code_delta(compact_stream *stream, coder bits)
{
    frame_coder f = {{bits, stream->grid, &stream->model.motion, {0}}, &stream->model, stream};
    stream->sequence++;
    code_removals(&f);
    code_moves(&f);
    code_additions(&f);
    return coder_finish(&f.motion.bits);
}

/// Returns the `since` of the frame.
static uint64_t code_key_header(frame_coder *f, uint64_t since)
{
    compact_stream *stream = f->stream;
    grid on = stream->grid;
    on.dimension = (uint32_t)code_amount(f, on.dimension, RW_MAX_DIMENSION);
    on.position_steps = (uint32_t)code_amount(f, on.position_steps, MAX_STEPS);
    on.rotor_steps = (uint32_t)code_amount(f, on.rotor_steps, MAX_STEPS);
    uint64_t sequence = code_amount(f, stream->sequence, MAX_SEQUENCE);
    since = code_amount(f, since, MAX_SEQUENCE);
    require(f, on.dimension >= RW_MIN_DIMENSION && on.position_steps > 0 && on.rotor_steps > 0);
    if (since > 0)
        require(f, since <= stream->sequence && memcmp(&on, &stream->grid, sizeof on) == 0);
    stream->grid = f->motion.grid = on;
    stream->sequence = sequence;
    return since;
}

static void code_chances(frame_coder *f)
{
    coder *bits = &f->motion.bits;
    for (size_t i = 0; i < CHANCE_COUNT; i++) {
        chance *each = &chances_of(&f->stream->model)[i];
        bool learnt = code_bit(bits, &f->model->learnt, *each != EVEN_CHANCE);
        *each = learnt ? (chance)code_raw(bits, CHANCE_BITS, *each) : EVEN_CHANCE;
    }
}

static void code_whole_body(frame_coder *f, tracked_body *body)
{
    body->idle = (uint32_t)code_count(&f->motion.bits, &f->model->idle, body->idle, COLD);
    code_place(&f->motion, body);
    if (body->idle == 0)
        code_history(&f->motion, body);
}

static void write_key_bodies(frame_coder *f, uint64_t since)
{
    uint32_t last_id = 0;
    code_amount(f, f->stream->count, UINT32_MAX);
    for (size_t i = 0; i < f->stream->count; i++) {
        tracked_body *body = &f->stream->bodies[i];
        code_identity(f, body, &last_id);
        if (since == 0 || !code_bit(&f->motion.bits, &f->model->kept, body->changed <= since))
            code_whole_body(f, body);
    }
}

static void read_key_bodies(frame_coder *f, uint64_t since)
{
    compact_stream *stream = f->stream;
    buffer list = {0};
    uint32_t last_id = 0;
    size_t old = 0;
    for (size_t left = code_amount(f, 0, UINT32_MAX); left > 0 && is_sound(f); left--) {
        tracked_body body = {0};
        code_identity(f, &body, &last_id);
        if (since == 0 || !code_bit(&f->motion.bits, &f->model->kept, false)) {
            give_tracks(&stream->grid, &body);
            code_whole_body(f, &body);
        } else {
            while (old < stream->count && stream->bodies[old].id < body.id)
                old++;
            require(f, old < stream->count && stream->bodies[old].id == body.id &&
                           stream->bodies[old].nodes == body.nodes);
            if (!is_sound(f))
                break;
            body = stream->bodies[old];
            stream->bodies[old].tracks = NULL;
        }
        buffer_append(&list, &body, sizeof body);
    }
    replace_bodies(stream, list);
}

/// A key frame is coded with chances of its own, and carries the stream's.
static bool code_key(compact_stream *stream, coder bits, uint64_t since)
{
    compact_model model;
    forget(&model);
    frame_coder f = {{.bits = bits, .model = &model.motion}, &model, stream};
    since = code_key_header(&f, since);
    code_chances(&f);
    if (is_writing(&f))
        write_key_bodies(&f, since);
    else
        read_key_bodies(&f, since);
    return coder_finish(&f.motion.bits);
}

static uint32_t crc_add(uint32_t crc, uint64_t value, int bytes)
{
    for (int bit = 0; bit < 8 * bytes; bit++)
        crc = crc >> 1 ^ ((crc ^ value >> bit) & 1 ? 0xedb88320 : 0);
    return crc;
}

/// CRC-32. It takes in what the frame does not carry, so that a frame out of its place fails too.
static uint32_t check_of(uint64_t tick, uint64_t sequence, span bytes)
{
    uint32_t crc = crc_add(crc_add(UINT32_MAX, tick, 4), sequence, 4);
    for (size_t i = 0; i < bytes.size; i++)
        crc = crc_add(crc, (uint8_t)bytes.data[i], 1);
    return ~crc;
}

static void seal(buffer *out, size_t start, uint64_t tick, uint64_t sequence)
{
    uint32_t check = check_of(tick, sequence, (span){out->data + start, out->size - start});
    for (int i = 0; i < CHECK_SIZE; i++)
        buffer_append_byte(out, (int)(check >> 8 * i & 0xff));
}

void compact_write_delta(compact_stream *stream, uint64_t tick, bool wants_ack, buffer *out)
{
    size_t start = out->size;
    buffer_append_byte(out, COMPACT_VERSION << VERSION_SHIFT | (wants_ack ? FLAG_ACK : 0));
    code_delta(stream, coder_writing(out));
    seal(out, start, tick, stream->sequence);
    stream->goals = (pose_list){0};
}

void compact_write_key(compact_stream *stream, uint64_t tick, uint64_t since, buffer *out)
{
    size_t start = out->size;
    buffer_append_byte(out, COMPACT_VERSION << VERSION_SHIFT | FLAG_KEY | FLAG_ACK);
    code_key(stream, coder_writing(out), since);
    seal(out, start, tick, 0);
}

/// NULL if it is sound.
static const char *read_frame(compact_stream *stream, uint64_t tick, span frame)
{
    const uint8_t *bytes = (const uint8_t *)frame.data;
    if (frame.size < 2 + CHECK_SIZE)
        return "is cut short";
    if (bytes[0] >> VERSION_SHIFT != COMPACT_VERSION)
        return "has a version that this decoder does not know";
    bool is_key = bytes[0] & FLAG_KEY;
    if (!is_key && stream->grid.dimension == 0)
        return "needs a key frame before it";
    size_t size = frame.size - CHECK_SIZE;
    uint32_t check = 0;
    for (int i = 0; i < CHECK_SIZE; i++)
        check |= (uint32_t)bytes[size + i] << 8 * i;
    if (check != check_of(tick, is_key ? 0 : stream->sequence + 1, (span){frame.data, size}))
        return "is corrupt or out of order";
    coder bits = coder_reading((span){frame.data + 1, size - 1});
    return (is_key ? code_key(stream, bits, 0) : code_delta(stream, bits)) ? NULL : "is malformed";
}

bool compact_read(compact_stream *stream, uint64_t tick, span frame, failure *why)
{
    const char *fault = read_frame(stream, tick, frame);
    if (!fault)
        return true;
    compact_free(stream);
    return fail(why, FAILURE_INVALID, "the compact frame %s", fault);
}
