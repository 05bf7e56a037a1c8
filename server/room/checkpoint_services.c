/// The commands that save a world, and bring it back here or elsewhere.
#include "room/services.h"

#include "room/playback.h"
#include "room/registry.h"
#include "sim/checkpoint.h"

bool serve_save(call *asked, const msg_ClientMessage *message)
{
    (void)message;
    command_context *context = &asked->context;
    buffer bytes = {0};
    checkpoint_save(asked->stage, &bytes);
    context->reply.which_result = msg_Reply_checkpoint_tag;
    context->reply.checkpoint =
        (span){arena_copy(context->convert.memory, bytes.data, bytes.size), bytes.size};
    buffer_free(&bytes);
    return true;
}

bool serve_restore(call *asked, const msg_ClientMessage *message)
{
    const struct sim *current = &asked->stage->sim;
    struct sim restored;
    if (asked->stage->playback)
        return refuse_in_replay(asked->why);
    world_options options = {.threads = current->options.threads, .limits = asked->context.limits};
    if (!checkpoint_load(&restored, message->restore.checkpoint, options, asked->why))
        return false;
    sessions_free(restored.sessions); // those of a checkpoint that was taken out of a store
    restored.sessions = NULL;
    restored.world.paused |= current->world.paused;
    stage_replace(asked->stage, restored);
    return true;
}

bool serve_fork(call *asked, const msg_ClientMessage *message)
{
    const char *name = span_of(message->fork.name).data;
    struct sim copy;
    if (!registry_check_new_name(asked->worlds, name, asked->why) ||
        !sim_copy(&copy, asked->stage, asked->why))
        return false;
    if (message->fork.has_paused)
        copy.world.paused = message->fork.paused;
    return registry_add(asked->worlds, name, copy, asked->saved, asked->why);
}
