#include "sim/lifecycle.h"

#include <ctype.h>

#include "base/text.h"
#include "proto/json.h"
#include "sim/checkpoint.h"
#include "sim/commands.h"

bool check_world_name(const char *name, failure *why)
{
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) ||
           (length > 0 && name[length] && strchr("_-.", name[length])))
        length++;
    return (length > 0 && length <= MAX_WORLD_NAME_BYTES && !name[length]) ||
           fail_field(why, "name",
                      "must be 1 to %d of A-Z, a-z, 0-9, \"_\", \"-\" and \".\", starting with a "
                      "letter or a digit, but is \"%s\"",
                      MAX_WORLD_NAME_BYTES, excerpt_of(span_of(name)).text);
}

bool refuse_duplicate_world(const char *name, failure *why)
{
    return fail_field(why, "name", "there is already a world \"%s\"", name);
}

bool refuse_missing_world(const char *name, failure *why)
{
    return fail(why, FAILURE_NOT_FOUND, "no world \"%s\"", excerpt_of(span_of(name)).text);
}

bool refuse_deleting_default(failure *why)
{
    return fail(why, FAILURE_FORBIDDEN, "the world \"%s\" can be reset, but not deleted",
                DEFAULT_WORLD);
}

/// From the text if there is one. `is_given` says whether the scene is more than a default.
static bool load_scene_or_text(struct sim *loaded, msg_Scene scene, bool is_given, span text,
                               world_options options, failure *why)
{
    if (text.size > 0 && is_given)
        return fail(why, FAILURE_INVALID, "give either \"scene\" or \"sceneText\", not both");
    arena memory = {0};
    bool ok = (text.size == 0 ||
               json_decode(&msg_Scene_schema, text, &scene, &memory, MAX_DECODED_SIZE, why)) &&
              sim_load(loaded, &scene, options, why);
    arena_free(&memory);
    return ok || failure_within(why, "scene");
}

bool sim_create(struct sim *created, const msg_CreateWorld *given, const world_limits *limits,
                failure *why)
{
    msg_Scene scene = given->has_scene ? given->scene : (msg_Scene){.dimension = given->dimension};
    world_options options = {.dimension = given->dimension, .limits = limits};
    if ((given->dimension && !check_dimension(given->dimension, why)) ||
        !load_scene_or_text(created, scene, given->has_scene, span_of(given->scene_text), options,
                            why))
        return false;
    created->world.paused = given->paused;
    return true;
}

bool sim_fork(struct sim *copy, const struct sim *source, const msg_Fork *given, failure *why)
{
    if (!sim_copy(copy, source, why))
        return false;
    if (given->has_paused)
        copy->world.paused = given->paused;
    return true;
}

struct sim sim_successor_with(struct sim *old, world *fresh)
{
    struct sim next = *old;
    next.world = *fresh;
    next.world.paused = old->world.paused;
    next.world.speed = old->world.speed;
    next.sessions = NULL;
    *fresh = (world){0};
    *old = (struct sim){.world = old->world, .sessions = old->sessions};
    return next;
}

static bool load_reset(struct sim *next, struct sim *old, const msg_Reset *reset,
                       world_options options, failure *why)
{
    world fresh;
    if (reset_gives_scene(reset)) {
        if (!load_scene_or_text(next, reset->scene, reset->has_scene, span_of(reset->scene_text),
                                options, why))
            return false;
    } else if (sim_load_origin(old, &fresh, why)) {
        *next = sim_successor_with(old, &fresh);
    } else {
        return false;
    }
    next->world.paused = reset->has_paused ? reset->paused : old->world.paused;
    next->world.speed = old->world.speed;
    return true;
}

bool sim_load_successor(struct sim *next, struct sim *old, const msg_ClientMessage *message,
                        const world_limits *limits, failure *why)
{
    world_options options = {.threads = old->options.threads, .limits = limits};
    if (message->which_command == msg_ClientMessage_reset_tag)
        return load_reset(next, old, &message->reset, options, why);
    if (!checkpoint_load(next, message->restore.checkpoint, options, why))
        return false;
    sessions_free(next->sessions); // those of a checkpoint that was taken out of a store
    next->sessions = NULL;
    next->world.paused |= old->world.paused;
    return true;
}

void sim_keep_schedule_ids(struct sim *next, const struct sim *old)
{
    if (next->world.schedules.last_id < old->world.schedules.last_id)
        next->world.schedules.last_id = old->world.schedules.last_id;
}

msg_Reply sim_save(struct sim *sim, arena *memory)
{
    buffer bytes = {0};
    checkpoint_save(sim, &bytes);
    span saved = {arena_copy(memory, bytes.data, bytes.size), bytes.size};
    buffer_free(&bytes);
    return (msg_Reply){.which_result = msg_Reply_checkpoint_tag, .checkpoint = saved};
}
