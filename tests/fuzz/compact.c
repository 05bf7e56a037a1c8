/// The target `compact`: frames of the compact stream, each after its size in two bytes and without
/// its CRC, which is added here as docs/compact-format.md describes it.
#include <stdio.h>
#include <stdlib.h>

#include "dice.h"
#include "fuzz.h"
#include "stream/compact.h"

enum {
    FLAG_KEY = 1,
    CRC_SIZE = 4,
    FRAMES_A_SEED = 4,
};

static uint32_t crc32_of(uint32_t crc, const void *data, size_t size)
{
    crc = ~crc;
    for (const uint8_t *byte = data; size > 0; size--) {
        crc ^= *byte++;
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    }
    return ~crc;
}

static bool read_frame(compact_stream *stream, span content, failure *why)
{
    bool is_key = content.size > 0 && content.data[0] & FLAG_KEY;
    uint32_t tick_and_sequence[] = {0, is_key ? 0 : (uint32_t)stream->sequence + 1};
    uint32_t crc = crc32_of(0, tick_and_sequence, sizeof tick_and_sequence);
    crc = crc32_of(crc, content.data, content.size);
    char *frame = allocate(content.size + CRC_SIZE);
    memcpy(frame, content.data, content.size);
    memcpy(frame + content.size, &crc, CRC_SIZE);
    bool ok = compact_read(stream, 0, (span){frame, content.size + CRC_SIZE}, why);
    free(frame);
    return ok;
}

static span take_frame(span *rest)
{
    uint16_t size = 0;
    memcpy(&size, rest->data, sizeof size);
    size_t left = rest->size - sizeof size;
    span content = {rest->data + sizeof size, size < left ? size : left};
    *rest = (span){content.data + content.size, left - content.size};
    return content;
}

/// Returns how many frames were refused.
static size_t read_frames(span input)
{
    compact_stream stream = {0};
    size_t refused = 0;
    while (input.size >= sizeof(uint16_t)) {
        span content = take_frame(&input);
        failure why;
        if (!read_frame(&stream, content, &why)) {
            refused++;
            require_explained(&why);
            REQUIRE(stream.count == 0, "a decoder keeps bodies after a failure");
        }
        for (size_t i = 1; i < stream.count; i++)
            REQUIRE(stream.bodies[i - 1].id < stream.bodies[i].id, "ids must ascend");
    }
    compact_free(&stream);
    return refused;
}

static void run(span input)
{
    read_frames(input);
}

static void append_frame(const char *hex, buffer *out)
{
    uint16_t size = (uint16_t)(strcspn(hex, "\n") / 2 - CRC_SIZE);
    buffer_append(out, &size, sizeof size);
    for (const char *end = hex + 2 * (size_t)size; hex < end; hex += 2)
        buffer_append_byte(out, (int)strtol((char[]){hex[0], hex[1], '\0'}, NULL, 16));
}

/// The first frames of each stream in the fixture.
static void sow_streams(span fixture)
{
    char *text = strndup(fixture.data, fixture.size);
    for (const char *at = text; (at = strstr(at, "stream "));) {
        buffer seed = {0};
        for (int i = 0; i < FRAMES_A_SEED; i++) {
            at = strchr(strstr(at, "frame ") + strlen("frame "), ' ') + 1;
            append_frame(at, &seed);
        }
        REQUIRE(read_frames(buffer_span(&seed)) == 0, "a seed is refused");
        sow(buffer_span(&seed));
        buffer_free(&seed);
    }
    free(text);
}

static void seed(void)
{
    each_file("tests/fixtures/compact-*.txt", sow_streams);
}

/// Keeps the first frames, so that the decoder has bodies, and ends with a changed one. Arithmetic
/// coding makes noise of all that follows a change, so that may as well be noise.
static bool mutate(span input, buffer *out)
{
    if (input.size < sizeof(uint16_t) || one_in(4))
        return false;
    span rest = input, last = take_frame(&rest);
    while (rest.size >= sizeof(uint16_t) && !one_in(3))
        last = take_frame(&rest);
    buffer_append(out, input.data, (size_t)(last.data - input.data) - sizeof(uint16_t));
    uint16_t kept = (uint16_t)(last.size ? 1 + roll(one_in(2) ? 1 : last.size) : 0);
    uint16_t size = (uint16_t)(kept + 1 + roll(16));
    buffer_append(out, &size, sizeof size);
    buffer_append(out, last.data, kept);
    for (int i = kept; i < size; i++)
        buffer_append_byte(out, (int)roll(256));
    return true;
}

const fuzz_target compact_target = {"compact", run, seed, .mutate = mutate};
