/// The target `scene`: a scene file, which is loaded and run for a few ticks.
#include "cli/io.h"
#include "dice.h"
#include "fuzz.h"
#include "mutate.h"
#include "proto/json.h"
#include "trial.h"

static void run(span input)
{
    arena memory = {0};
    msg_Scene scene;
    struct sim loaded;
    failure why;
    if (read_scene_file(as_file(input), &scene, &memory, &why) &&
        sim_load(&loaded, &scene, (world_options){0}, &why)) {
        trial played;
        trial_begin(&played, (room_def){.sim = loaded});
        trial_tick(&played, 2);
        trial_require_sound(&played);
        trial_end(&played);
    } else {
        require_explained(&why);
    }
    arena_free(&memory);
}

static void sow_scene(const msg_Scene *scene)
{
    buffer text = {0};
    json_encode(&msg_Scene_schema, scene, &text);
    sow(buffer_span(&text));
    buffer_free(&text);
}

static void sow_scene_of(const msg_Batch *script)
{
    sow_scene(&script->commands.items[0].create_world.scene);
}

static void seed(void)
{
    static const char utf16[] = "\xff\xfe{\0}\0";
    each_small_scene(sow_scene);
    each_script(sow_scene_of);
    each_file("tests/e2e/fixtures/scene-*.json", sow);
    sow((span){utf16, sizeof utf16 - 1});
}

static bool mutate(span input, buffer *out)
{
    return !one_in(4) && mutate_json(&msg_Scene_schema, input, out);
}

const fuzz_target scene_target = {"scene", run, seed, .mutate = mutate};
