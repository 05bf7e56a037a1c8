/// The targets `checkpoint` and `recording`. The checksums and the framing are made here as
/// proto/storage.proto and docs/recordings.md describe them.
#include <xxhash.h>

#include "dice.h"
#include "fuzz.h"
#include "mutate.h"
#include "proto/protobuf.h"
#include "room/playback.h"
#include "script.h"
#include "sim/checkpoint.h"

#define FIRST_LINE "rotorwire recording 2\n"

typedef struct record_frame {
    uint32_t size, size_inverted;
    uint64_t checksum;
} record_frame;

typedef LIST(span) span_list;

/// It claims another version of the engine, so that a changed world is not refused for its hash.
static void reseal(buffer *checkpoint)
{
    arena memory = {0};
    msg_Checkpoint sealed;
    failure why;
    if (protobuf_decode(&msg_Checkpoint_schema, buffer_span(checkpoint), &sealed, &memory, 0,
                        &why)) {
        sealed.engine_version = "0";
        uint64_t seed = XXH3_64bits_withSeed("0", 1, sealed.format);
        sealed.checksum = XXH3_64bits_withSeed(sealed.world.data, sealed.world.size, seed);
        checkpoint->size = 0;
        protobuf_encode(&msg_Checkpoint_schema, &sealed, checkpoint);
    }
    arena_free(&memory);
}

static void run_checkpoint(span input)
{
    struct sim loaded;
    failure why;
    if (!checkpoint_load(&loaded, input, (world_options){0}, &why)) {
        require_explained(&why);
        return;
    }
    trial played;
    trial_begin(&played, (room_def){.sim = loaded});
    trial_tick(&played, 2);
    trial_require_sound(&played);
    trial_end(&played);
}

static void sow_checkpoint(const msg_Batch *script)
{
    trial played;
    buffer checkpoint = {0};
    script_play_seed(&played, script, NULL);
    checkpoint_save(&played.room->sim, &checkpoint);
    sow(buffer_span(&checkpoint));
    buffer_free(&checkpoint);
    trial_end(&played);
}

static void seed_checkpoints(void)
{
    each_file("tests/e2e/fixtures/checkpoint-*.bin", sow);
    each_script(sow_checkpoint);
}

static bool mutate_checkpoint(span input, buffer *out)
{
    return !one_in(10) && mutate_protobuf(&msg_Checkpoint_schema, input, out);
}

const fuzz_target checkpoint_target = {"checkpoint", run_checkpoint, seed_checkpoints,
                                       mutate_checkpoint, reseal};

static void run_recording(span input)
{
    playback recording;
    room_def first;
    failure why;
    if (!playback_open(&recording, as_file(input), 0, &first, &why)) {
        require_explained(&why);
        return;
    }
    trial played;
    trial_begin(&played, first);
    while (!recording.finished && played.ticks_left > 0)
        trial_tick(&played, 1);
    trial_require_sound(&played);
    REQUIRE(playback_rewind(played.room, true, &why), "%s", failure_describe(&why).text);
    trial_end(&played);
    playback_close(&recording);
}

static void sow_recording(const msg_Batch *script)
{
    trial played;
    const char *path = as_file(span_of(""));
    script_play_seed(&played, script, fopen(path, "a+b"));
    trial_end(&played);
    buffer content = {0};
    read_whole(path, &content);
    sow(buffer_span(&content));
    buffer_free(&content);
}

static void seed_recordings(void)
{
    each_file("tests/e2e/fixtures/recording-*.bin", sow);
    each_script(sow_recording);
}

static span_list split_records(span file, arena *memory)
{
    span_list records = {0};
    record_frame head;
    for (size_t at = strlen(FIRST_LINE); at + sizeof head <= file.size; at += head.size) {
        memcpy(&head, file.data + at, sizeof head);
        at += sizeof head;
        if (head.size <= file.size - at)
            *LIST_APPEND(records, memory) = (span){file.data + at, head.size};
    }
    return records;
}

static void append_record(span record, buffer *out)
{
    uint32_t size = (uint32_t)record.size;
    record_frame head = {size, ~size, XXH3_64bits(record.data, record.size)};
    buffer_append(out, &head, sizeof head);
    buffer_append(out, record.data, record.size);
}

static void reseal_within(buffer *bytes)
{
    arena memory = {0};
    msg_Record record;
    failure why;
    if (protobuf_decode(&msg_Record_schema, buffer_span(bytes), &record, &memory, DECODING_BUDGET,
                        &why) &&
        record.which_entry == msg_Record_checkpoint_tag) {
        buffer checkpoint = {0};
        buffer_append(&checkpoint, record.checkpoint.data, record.checkpoint.size);
        reseal(&checkpoint);
        record.checkpoint = buffer_span(&checkpoint);
        bytes->size = 0;
        protobuf_encode(&msg_Record_schema, &record, bytes);
        buffer_free(&checkpoint);
    }
    arena_free(&memory);
}

static void append_mutated(span record, buffer *out)
{
    buffer changed = {0};
    if (one_in(8) || !mutate_protobuf(&msg_Record_schema, record, &changed))
        mutate_bytes(record, &changed);
    reseal_within(&changed);
    append_record(buffer_span(&changed), out);
    buffer_free(&changed);
}

/// Drops, changes or repeats one record.
static bool mutate_recording(span input, buffer *out)
{
    arena memory = {0};
    span_list records = split_records(input, &memory);
    bool ok = records.count > 0 && !one_in(10);
    size_t chosen = ok ? roll(records.count) : 0;
    buffer_append_text(out, FIRST_LINE);
    for (size_t i = 0; ok && i < records.count; i++) {
        if (i != chosen || one_in(4))
            append_record(records.items[i], out);
        if (i == chosen && !one_in(8))
            append_mutated(records.items[i], out);
    }
    arena_free(&memory);
    return ok;
}

const fuzz_target recording_target = {"recording", run_recording, seed_recordings,
                                      .mutate = mutate_recording};
