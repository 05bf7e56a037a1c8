/// Usage: model_check SEED COMMANDS
///
/// Sends random commands to small worlds of every dimension. After each one, a refusal must have
/// changed nothing, a fork must have had the same future, and the world must load from its
/// checkpoint and from its scene. At its end, a world must replay with the hash that it had after
/// each command. A failure prints the world's seed and its commands.
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "dice.h"
#include "fuzz.h"
#include "grammar.h"
#include "invent.h"
#include "proto/json.h"
#include "proto/protobuf.h"
#include "room/record.h"
#include "script.h"
#include "sim/checkpoint.h"

enum {
    COMMANDS_A_WORLD = 40,
    TICKS_A_WORLD = 200,
};

static buffer transcript;
static struct {
    uint64_t accepted, refused;
} outcomes[2]; ///< of other commands, and of batches

static void print_transcript(int signal_number)
{
    if (write(STDERR_FILENO, transcript.data, transcript.size) < 0)
        _exit(1);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

/// One command in ten is made from the schema alone, and so can hold any field.
static bool draw_command(const trial *played, msg_ClientMessage *asked, arena *memory)
{
    const message_schema *schema = &msg_ClientMessage_schema;
    buffer text = {0};
    failure why;
    bool is_read = false;
    if (one_in(10)) {
        invent_field(&schema->fields[roll(schema->field_count)], &text);
        is_read = protobuf_decode(schema, buffer_span(&text), asked, memory, SIZE_MAX, &why);
    } else {
        write_random_command(&played->room->sim.world, &text);
        is_read = json_decode(schema, buffer_span(&text), asked, memory, SIZE_MAX, &why);
        REQUIRE(is_read, "%.*s: %s", (int)text.size, text.data, failure_describe(&why).text);
    }
    buffer_free(&text);
    return is_read;
}

static void require_loadable_scene(const world *source)
{
    arena memory = {0};
    converter c = world_converter(source, &memory, NULL);
    msg_Scene described = world_describe(source, &c), read;
    buffer text = {0};
    json_encode(&msg_Scene_schema, &described, &text);
    failure why;
    world loaded;
    REQUIRE(json_decode(&msg_Scene_schema, buffer_span(&text), &read, &memory, SIZE_MAX, &why) &&
                world_load(&loaded, &read, (world_options){0}, &why),
            "its own scene is refused: %s", failure_describe(&why).text);
    world_free(&loaded);
    buffer_free(&text);
    arena_free(&memory);
}

/// As a restart does, which checks the hash too.
static void fork_from(trial *fork, const trial *source, span checkpoint)
{
    struct sim loaded;
    failure why;
    REQUIRE(checkpoint_load(&loaded, checkpoint, (world_options){.keeps_holders = true}, &why),
            "its own checkpoint is refused: %s", failure_describe(&why).text);
    trial_begin(fork, (room_def){.sim = loaded});
    fork->ticks_left = source->ticks_left;
    REQUIRE(trial_hash(fork) == trial_hash(source), "a fork has another hash");
}

/// The fork gets a batch's commands one by one, and so never goes back.
static void follow(trial *fork, const msg_ClientMessage *asked)
{
    failure why;
    bool is_batch = asked->which_command == msg_ClientMessage_batch_tag && asked->seq % 2 == 0;
    for (size_t i = 0; i < (is_batch ? asked->batch.commands.count : 1); i++) {
        msg_ClientMessage part = is_batch ? asked->batch.commands.items[i] : *asked;
        part.seq = asked->seq;
        REQUIRE(script_obey(fork, &part, &why), "a fork refuses: %s", failure_describe(&why).text);
    }
}

/// `checkpoint` is that of the world before the command, and becomes that of the world after it.
static void check_command(trial *played, const msg_ClientMessage *asked, buffer *checkpoint)
{
    trial fork;
    fork_from(&fork, played, buffer_span(checkpoint));
    // The sender of a schedule, who would hold its drag joints, is not saved.
    bool is_comparable = played->room->sim.world.schedules.waiting.count == 0;
    failure why;
    bool is_accepted = script_obey(played, asked, &why);
    buffer after = {0};
    checkpoint_save(&played->room->sim, &after);
    if (is_accepted) {
        follow(&fork, asked);
    } else {
        require_explained(&why);
        require_same(buffer_span(checkpoint), buffer_span(&after), "a refusal changed the world");
    }
    REQUIRE(!is_comparable || trial_hash(&fork) == trial_hash(played), "a fork has another future");
    if (is_accepted)
        require_loadable_scene(&played->room->sim.world);
    record_hash(played->room);
    trial_read_messages(played);
    trial_end(&fork);
    buffer_free(checkpoint);
    *checkpoint = after;
    size_t kind = asked->which_command == msg_ClientMessage_batch_tag;
    ++*(is_accepted ? &outcomes[kind].accepted : &outcomes[kind].refused);
}

static bool begin_world(trial *played, uint32_t dimension, const char *path)
{
    arena memory = {0};
    buffer text = {0};
    buffer_append_text(&text, "{\"commands\":[{\"createWorld\":{\"scene\":");
    write_random_scene(dimension, &text);
    buffer_append_text(&text, "}}]}");
    buffer_append(&transcript, text.data, text.size);
    msg_Batch script;
    failure why;
    REQUIRE(json_decode(&msg_Batch_schema, buffer_span(&text), &script, &memory, SIZE_MAX, &why),
            "%s", failure_describe(&why).text);
    FILE *recording = fopen(path, "a+b");
    bool has_begun = script_begin(played, &script, recording, &why);
    if (!has_begun)
        fclose(recording);
    buffer_free(&text);
    arena_free(&memory);
    return has_begun;
}

/// Returns how many commands it has checked.
static uint64_t check_world(uint64_t seed)
{
    char heading[64];
    snprintf(heading, sizeof heading, "model_check %" PRIu64 " 1\n", seed);
    transcript.size = 0;
    buffer_append_text(&transcript, heading);
    dice_seed(seed * 0x9e3779b97f4a7c15U);
    const char *path = as_file(span_of(""));
    trial played;
    if (!begin_world(&played, RW_MIN_DIMENSION + seed % (rw_highest_dimension() - 1), path))
        return 0;
    played.ticks_left = TICKS_A_WORLD;
    buffer checkpoint = {0};
    checkpoint_save(&played.room->sim, &checkpoint);
    for (int checked = 0; checked < COMMANDS_A_WORLD;) {
        arena memory = {0};
        msg_ClientMessage asked;
        if (draw_command(&played, &asked, &memory)) {
            buffer_append_text(&transcript, "\n");
            json_encode(&msg_ClientMessage_schema, &asked, &transcript);
            check_command(&played, &asked, &checkpoint);
            checked++;
        }
        arena_free(&memory);
    }
    buffer_free(&checkpoint);
    trial_require_sound(&played);
    trial_end(&played);
    require_replayable(path);
    return COMMANDS_A_WORLD;
}

int main(int count, char **words)
{
    if (count != 3) {
        fputs("usage: model_check SEED COMMANDS\n", stderr);
        return 2;
    }
    signal(SIGABRT, print_transcript);
    uint64_t seed = strtoull(words[1], NULL, 10), wanted = strtoull(words[2], NULL, 10), done = 0;
    while (done < wanted)
        done += check_world(seed++);
    printf("%" PRIu64 " commands, up to seed %" PRIu64 "\n", done, seed - 1);
    for (size_t kind = 0; kind < COUNT_OF(outcomes); kind++) {
        printf("%s: %" PRIu64 " accepted, %" PRIu64 " refused\n", kind ? "batches" : "others",
               outcomes[kind].accepted, outcomes[kind].refused);
        REQUIRE(done < 1000 || (outcomes[kind].accepted > 0 && outcomes[kind].refused > 0),
                "the commands are too one-sided to show anything");
    }
    buffer_free(&transcript);
    return 0;
}
