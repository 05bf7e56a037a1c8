/// The target `commands`: a script in JSON.
#include "fuzz.h"
#include "mutate.h"
#include "proto/json.h"
#include "script.h"

static void run(span input)
{
    arena memory = {0};
    msg_Batch script;
    failure why;
    trial played;
    const char *path = as_file(span_of(""));
    if (json_decode(&msg_Batch_schema, input, &script, &memory, DECODING_BUDGET, &why) &&
        script_play(&played, &script, fopen(path, "a+b"))) {
        trial_tick(&played, 1);
        trial_require_sound(&played);
        trial_end(&played);
        require_replayable(path);
    }
    arena_free(&memory);
}

static void sow_lifted(const msg_Batch *script)
{
    trial played;
    script_play_seed(&played, script, NULL);
    trial_end(&played);
    msg_CreateWorld *given = &script->commands.items[0].create_world;
    uint32_t highest = given->dimension ? given->dimension : rw_highest_dimension();
    for (given->dimension = given->scene.dimension; given->dimension <= highest;
         given->dimension++) {
        buffer text = {0};
        json_encode(&msg_Batch_schema, script, &text);
        sow(buffer_span(&text));
        buffer_free(&text);
    }
}

static void seed(void)
{
    each_script(sow_lifted);
}

static bool mutate(span input, buffer *out)
{
    return mutate_json(&msg_Batch_schema, input, out);
}

const fuzz_target commands_target = {"commands", run, seed, .mutate = mutate};
