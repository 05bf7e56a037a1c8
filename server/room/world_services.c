/// The commands that make and unmake whole worlds.
#include "room/services.h"

#include "proto/json.h"
#include "room/playback.h"
#include "room/registry.h"

static bool replace_scene(stage *target, const msg_Scene *scene, bool paused, failure *why)
{
    struct sim fresh;
    world_options options = {.threads = target->sim.options.threads,
                             .limits = stage_limits(target)};
    if (!sim_load(&fresh, scene, options, why))
        return failure_within(why, "scene");
    fresh.world.paused = paused;
    fresh.world.speed = target->sim.world.speed;
    stage_replace(target, fresh);
    return true;
}

bool serve_reset(call *asked, const msg_ClientMessage *message)
{
    const msg_Reset *reset = &message->reset;
    stage *target = asked->stage;
    bool paused = reset->has_paused ? reset->paused : target->sim.world.paused;
    if (target->playback)
        return reset->has_scene ? refuse_in_replay(asked->why)
                                : playback_rewind(target, paused, asked->why);
    if (reset->has_scene)
        return replace_scene(target, &reset->scene, paused, asked->why);
    world fresh;
    if (!sim_load_origin(&target->sim, &fresh, asked->why))
        return false;
    target->sim.world.paused = paused;
    stage_restart(target, &fresh);
    return true;
}

static bool load_wished(const msg_CreateWorld *wish, const world_limits *limits, struct sim *loaded,
                        arena *memory, failure *why)
{
    span text = span_of(wish->scene_text);
    msg_Scene scene = wish->scene;
    if (text.size > 0 && wish->has_scene)
        return fail(why, FAILURE_INVALID, "give either \"scene\" or \"sceneText\", not both");
    if (!wish->has_scene)
        scene.dimension = wish->dimension;
    world_options options = {.dimension = wish->dimension, .limits = limits};
    return ((text.size == 0 ||
             json_decode(&msg_Scene_schema, text, &scene, memory, MAX_DECODED_SIZE, why)) &&
            sim_load(loaded, &scene, options, why)) ||
           failure_within(why, "scene");
}

bool serve_create_world(call *asked, const msg_ClientMessage *message)
{
    const msg_CreateWorld *wish = &message->create_world;
    const char *name = span_of(wish->name).data;
    if (!registry_check_new_name(asked->worlds, name, asked->why) ||
        (wish->dimension && !check_dimension(wish->dimension, asked->why)))
        return false;
    struct sim fresh;
    arena memory = {0};
    bool ok = load_wished(wish, registry_limits(asked->worlds), &fresh, &memory, asked->why);
    arena_free(&memory);
    if (!ok)
        return false;
    fresh.world.paused = wish->paused;
    return registry_add(asked->worlds, name, fresh, asked->saved, asked->why);
}

bool serve_list_worlds(call *asked, const msg_ClientMessage *message)
{
    (void)message;
    command_context *context = &asked->context;
    stage_publish(asked->stage);
    context->reply.which_result = msg_Reply_worlds_tag;
    arena *memory = context->convert.memory;
    if (asked->sender->permissions.confined)
        *LIST_APPEND(context->reply.worlds.worlds, memory) = stage_describe(asked->stage, memory);
    else
        context->reply.worlds = registry_list(asked->worlds, memory);
    return true;
}

bool serve_delete_world(call *asked, const msg_ClientMessage *message)
{
    return registry_delete(asked->worlds, span_of(message->delete_world.name).data, asked->saved,
                           asked->why);
}
