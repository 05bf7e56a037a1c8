/// With the argument "vectors", this program prints new test vectors instead of testing.
#include "support.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "stream/compact.h"

enum {
    MAX_ACTORS = 400,
    MOST_NODES = 4,
    MOST_VALUES = RW_MAX_DIMENSION + RW_MAX_ROTOR,
};

typedef struct actor {
    bool is_present, is_resting;
    uint32_t nodes;
    float values[MOST_VALUES], rates[MOST_VALUES];
} actor;

/// Rigid and soft bodies that fall, bounce, rest, leap far away, come and go.
typedef struct play {
    compact_stream encoder;
    uint64_t seed, tick;
    size_t count;
    actor actors[MAX_ACTORS];
    pose poses[MAX_ACTORS];
    pose_list shown;
    buffer delta;
} play;

static float uniform(uint64_t *seed)
{
    return (float)(next_random(seed) >> 40) / (1 << 23) - 1;
}

static bool one_in(uint64_t *seed, uint64_t odds)
{
    return next_random(seed) % odds == 0;
}

static size_t positions_in(const grid *on, uint32_t nodes)
{
    return (size_t)on->dimension * (nodes ? nodes : 1);
}

static void act(actor *self, const grid *on, uint64_t *seed)
{
    self->is_present ^= one_in(seed, self->is_present ? 40 : 3);
    self->is_resting ^= one_in(seed, 15);
    bool is_hit = one_in(seed, 10);
    size_t positions = positions_in(on, self->nodes);
    size_t count = track_count(on, self->nodes);
    float square = 0;
    for (size_t i = 0; i < count && !self->is_resting; i++) {
        self->rates[i] = is_hit ? 0.1F * uniform(seed) : self->rates[i] - (i == 1 ? 0.003F : 0);
        self->values[i] += self->rates[i];
        square += i < positions ? 0 : self->values[i] * self->values[i];
    }
    for (size_t i = positions; i < count && square > 0; i++)
        self->values[i] /= sqrtf(square);
    if (one_in(seed, 60))
        self->values[0] = RW_MAX_COORDINATE * uniform(seed);
}

static play *start_play(grid on, size_t count, uint64_t seed)
{
    play *started = allocate(sizeof *started);
    compact_start(&started->encoder, on);
    started->seed = seed;
    started->count = count;
    for (size_t i = 0; i < count; i++) {
        actor *each = &started->actors[i];
        each->is_present = true;
        each->nodes = i % 4 == 1 ? 1 + next_random(&started->seed) % MOST_NODES : 0;
        for (size_t j = 0; j < MOST_VALUES; j++)
            each->values[j] = uniform(&started->seed);
    }
    return started;
}

static void end_play(play *ended)
{
    compact_free(&ended->encoder);
    buffer_free(&ended->delta);
    free(ended);
}

static void show(play *p)
{
    p->shown = (pose_list){p->poses, 0};
    for (size_t i = 0; i < p->count; i++) {
        const actor *each = &p->actors[i];
        uint32_t id = i + 1 == p->count ? UINT32_MAX : (uint32_t)(1 + i + i / 3 * i);
        if (each->is_present)
            p->poses[p->shown.count++] =
                (pose){id, each->nodes, each->values, each->values + p->encoder.grid.dimension};
    }
    p->delta.size = 0;
    p->tick += 3;
    compact_aim(&p->encoder, p->shown);
    compact_write_delta(&p->encoder, p->tick, p->tick % 5 == 0, &p->delta);
}

static void play_on(play *p)
{
    for (size_t i = 0; i < p->count; i++)
        act(&p->actors[i], &p->encoder.grid, &p->seed);
    show(p);
}

/// The nearest step, from the play and not from the encoder.
static int64_t true_value(const grid *on, const pose *body, size_t index)
{
    bool is_position = index < positions_in(on, body->nodes);
    return llround((double)body->positions[index] *
                   (is_position ? on->position_steps : on->rotor_steps));
}

static void expect_to_read(compact_stream *decoder, const play *p, const buffer *frame)
{
    failure why;
    if (!compact_read(decoder, p->tick, buffer_span(frame), &why))
        assert_string_equal(why.reason, "");
    assert_int_equal(decoder->count, p->shown.count);
    for (size_t i = 0; i < decoder->count; i++) {
        const pose *truth = &p->shown.items[i];
        assert_int_equal(decoder->bodies[i].id, truth->id);
        assert_int_equal(decoder->bodies[i].nodes, truth->nodes);
        for (size_t j = 0; j < track_count(&decoder->grid, truth->nodes); j++)
            assert_int_equal(decoder->bodies[i].tracks[j].value,
                             true_value(&p->encoder.grid, truth, j));
    }
}

/// Returns the size of the key frame.
static size_t join(compact_stream *decoder, play *p, uint64_t since)
{
    buffer key = {0};
    compact_write_key(&p->encoder, p->tick, since, &key);
    expect_to_read(decoder, p, &key);
    size_t size = key.size;
    buffer_free(&key);
    return size;
}

TEST(every_value_stays_on_its_nearest_step_for_readers_and_stragglers)
{
    static const uint32_t precisions[][2] = {{512, 9}, {1, 4}, {MAX_STEPS, 20}};
    for (uint32_t n = RW_MIN_DIMENSION; n <= RW_MAX_DIMENSION; n++) {
        for (size_t i = 0; i < COUNT_OF(precisions); i++) {
            play *p = start_play(compact_grid(n, precisions[i][0], precisions[i][1]), 12, n + i);
            compact_stream decoder = {0};
            bool is_stalled = false;
            for (int frame = 0; frame < 300; frame++) {
                play_on(p);
                is_stalled ^= one_in(&p->seed, 12);
                if (is_stalled)
                    continue;
                if (frame > 0 && decoder.sequence + 1 == p->encoder.sequence)
                    expect_to_read(&decoder, p, &p->delta);
                else
                    join(&decoder, p, decoder.sequence - (decoder.sequence > 5 ? frame % 4 : 0));
            }
            compact_free(&decoder);
            end_play(p);
        }
    }
}

TEST(resting_bodies_cost_nothing_in_a_delta_and_little_to_a_straggler)
{
    play *p = start_play(compact_grid(3, 512, 9), MAX_ACTORS, 1);
    compact_stream decoder = {0};
    for (int frame = 0; frame < 2 * COLD; frame++)
        show(p);
    assert_in_range(p->delta.size, 6, 7);
    size_t whole = join(&decoder, p, 0);
    for (int frame = 0; frame < 5; frame++)
        show(p);
    assert_in_range(join(&decoder, p, decoder.sequence), 0, whole / 3);
    compact_free(&decoder);
    end_play(p);
}

/// A bitwise CRC-32 of the test's own, to make nonsense that passes the check.
static void reseal(buffer *frame, uint32_t tick, uint32_t sequence)
{
    uint32_t crc = UINT32_MAX;
    uint64_t prefix = (uint64_t)sequence << 32 | tick;
    for (size_t i = 0; i < 8 + frame->size - 4; i++) {
        crc ^= i < 8 ? (uint8_t)(prefix >> 8 * i) : (uint8_t)frame->data[i - 8];
        for (int bit = 0; bit < 8; bit++)
            crc = crc & 1 ? crc >> 1 ^ 0xedb88320 : crc >> 1;
    }
    for (int i = 0; i < 4; i++)
        frame->data[frame->size - 4 + i] = (char)(~crc >> 8 * i);
}

TEST(a_damaged_frame_is_refused_and_a_key_frame_mends_the_stream)
{
    play *p = start_play(compact_grid(3, 512, 9), 8, 2);
    compact_stream decoder = {0};
    failure why;
    int malformed = 0;
    for (int round = 0; round < 1500; round++) {
        play_on(p);
        join(&decoder, p, 0);
        play_on(p);
        bool is_key = round % 4 >= 2;
        bool is_resealed = round % 2;
        if (is_key) {
            p->delta.size = 0;
            compact_write_key(&p->encoder, p->tick, round % 8 < 4 ? 0 : decoder.sequence,
                              &p->delta);
        }
        uint64_t bit = next_random(&p->seed) % (8 * p->delta.size);
        ((uint8_t *)p->delta.data)[bit / 8] ^= 1U << bit % 8;
        if (is_resealed)
            reseal(&p->delta, (uint32_t)p->tick, is_key ? 0 : (uint32_t)p->encoder.sequence);
        bool is_read = compact_read(&decoder, p->tick, buffer_span(&p->delta), &why);
        assert_true(is_read ? is_resealed : decoder.count == 0);
        malformed += !is_read && strstr(why.reason, "malformed");
    }
    assert_in_range(malformed, 300, 750);
    compact_free(&decoder);
    end_play(p);
}

static void print_frame(const char *verdict, uint64_t tick, span frame)
{
    printf("%s %" PRIu64 " ", verdict, tick);
    for (size_t i = 0; i < frame.size; i++)
        printf("%02x", (uint8_t)frame.data[i]);
    printf("\n");
}

static void print_truth(play *p, bool is_key, uint64_t since)
{
    buffer key = {0};
    if (is_key)
        compact_write_key(&p->encoder, p->tick, since, &key);
    print_frame("frame", p->tick, buffer_span(is_key ? &key : &p->delta));
    buffer_free(&key);
    for (size_t i = 0; i < p->shown.count; i++) {
        const pose *body = &p->shown.items[i];
        printf("body %u %u", body->id, body->nodes);
        for (size_t j = 0; j < track_count(&p->encoder.grid, body->nodes); j++)
            printf(" %" PRId64, true_value(&p->encoder.grid, body, j));
        printf("\n");
    }
}

/// Spoils the delta frame in one of several ways.
static void print_refusal(play *p, int way)
{
    buffer *frame = &p->delta;
    if (way == 0)
        frame->data[frame->size / 2] ^= 4;
    if (way == 1)
        frame->size = 3;
    if (way == 2)
        frame->data[0] += 0x10;
    if (way == 3)
        play_on(p);
    if (way == 4)
        buffer_append_byte(frame, 0);
    if (way == 2 || way == 4)
        reseal(frame, (uint32_t)p->tick, (uint32_t)p->encoder.sequence);
    print_frame("refused", p->tick, buffer_span(frame));
}

static void print_vectors(void)
{
    static const uint32_t streams[][4] = {
        {2, MAX_STEPS, 20, 5}, {3, 512, 9, 6}, {4, 100, 12, 4}, {5, 1, 4, 2}, {6, 512, 9, 1},
    };
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        grid on = compact_grid(streams[i][0], streams[i][1], streams[i][2]);
        printf("stream %u %u %u\n", on.dimension, on.position_steps, on.rotor_steps);
        play *p = start_play(on, streams[i][3], 11 + i);
        p->tick = i == 1 ? UINT32_MAX - 20 : 0;
        for (int frame = 0; frame < 36; frame++) {
            if (frame >= 12 && frame < 22)
                show(p); // all go cold
            else
                play_on(p);
            if (frame < 26 && frame != 23 && frame != 24)
                print_truth(p, frame == 0 || frame == 25, frame == 25 ? 23 : 0);
            else if (frame == 32 || frame == 33)
                print_refusal(p, frame == 32 ? (int)i : -1);
            else if (frame >= 26)
                print_truth(p, frame == 34, 0);
        }
        end_play(p);
    }
}

static uint64_t next_word(char **line)
{
    return (uint64_t)strtoll(*line, line, 10);
}

static bool read_vector_frame(compact_stream *decoder, char *line)
{
    uint64_t tick = next_word(&line);
    buffer frame = {0};
    for (line++; line[0] != '\n'; line += 2)
        buffer_append_byte(&frame, (int)strtol((char[]){line[0], line[1], 0}, NULL, 16));
    failure why;
    bool is_read = compact_read(decoder, tick, buffer_span(&frame), &why);
    buffer_free(&frame);
    return is_read;
}

TEST(it_passes_the_test_vectors)
{
    static char line[1 << 16];
    FILE *file = fopen(FIXTURES "/compact-v1.txt", "r");
    assert_non_null(file);
    compact_stream decoder = {0};
    size_t row = 0;
    int frames = 0;
    while (fgets(line, sizeof line, file)) {
        char *rest = strchr(line, ' ');
        if (line[0] == 'b') {
            assert_true(row < decoder.count);
            if (!decoder.bodies)
                break;
            const tracked_body *body = &decoder.bodies[row++];
            assert_int_equal(body->id, next_word(&rest));
            assert_int_equal(body->nodes, next_word(&rest));
            for (size_t i = 0; i < track_count(&decoder.grid, body->nodes); i++)
                assert_int_equal(body->tracks[i].value, next_word(&rest));
            continue;
        }
        assert_int_equal(row, decoder.count);
        row = 0;
        if (line[0] == 's')
            compact_free(&decoder);
        else
            assert_int_equal(read_vector_frame(&decoder, rest), line[0] == 'f');
        frames += line[0] == 'f';
    }
    assert_true(frames > 100);
    compact_free(&decoder);
    fclose(file);
}

int main(int count, char **arguments)
{
    if (count == 2 && strcmp(arguments[1], "vectors") == 0) {
        print_vectors();
        return 0;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_value_stays_on_its_nearest_step_for_readers_and_stragglers),
        cmocka_unit_test(resting_bodies_cost_nothing_in_a_delta_and_little_to_a_straggler),
        cmocka_unit_test(a_damaged_frame_is_refused_and_a_key_frame_mends_the_stream),
        cmocka_unit_test(it_passes_the_test_vectors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
